"""A member that a method cannot name was reached through one that it can."""

from bodies import bodies, body
from fixture import declare, field
from fixture.games.arena.code import code
from inlining import accessors, hidden

WALLET = declare(
    "public class Hidden.Wallet",
    *hidden("int coins", "int spent", "int secret", "Unit keeper", "static int opened"),
    field("public int shown"), field("public float weight"),
    code("public .ctor(int start, Unit keeper)", """
        self->coins = start;
        self->secret = 77;
        set(self->keeper, keeper);"""),
    accessors("public int Coins", "return self->coins;", "self->coins = value;"),
    accessors("public int Shown", "return self->shown;"),
    # Its name is that of a field, but its code is not.
    accessors("public int Secret", "return self->secret ^ self->spent;"),
    accessors("public static int Opened", "return `statics Wallet`->opened;"),
    accessors("public int KeeperHealth", "return self->keeper->health;"),
    code("public int GetSpent()", "return self->spent;"),
    code("public void Pay(int price)", "self->spent += price; `Wallet::Audit`(self, price);"),
    code("private void Audit(int price)", "self->shown = price * self->secret + self->coins;"),
    body("public int Own(Wallet other)", "return other->coins;", "return other.coins;"))

SEAT = declare(
    "public struct Hidden.Seat", *hidden("int row", "int place"),
    code("public .ctor(int place, int row)", "self->row = row; self->place = place;"),
    accessors("public int Row", "return self->row;"))

TICKET = declare(
    "public struct Hidden.Ticket", *hidden("long price", "int gate", "int day", "int hour"),
    accessors("public int Gate", setter="self->gate = value;"))

PURSE = declare(
    "public class Hidden.Purse : Wallet",
    body("public .ctor(Unit unit, int sum)", """
        self->coins = sum;
        self->secret = 77;
        set(self->keeper, unit);""", ""))

# The fields of a generic class have no stored offsets. These follow those of the base's base.
POCKET = declare("public class Hidden.Pocket : Wallet")
POUCH = declare("public class Hidden.Pouch<T> : Pocket", field("public int first"),
                field("public int second"))

test_accessors = bodies(WALLET, SEAT, TICKET, PURSE, POCKET, POUCH, declare(
    "public class Hidden.Shop",
    field("public Seat seat"), field("public Wallet wallet"), field("public Ticket ticket"),
    body("public int Getter()", "return self->wallet->coins + 1;", "return wallet.Coins + 1;"),
    body("public void Setter(int sum)", "self->wallet->coins = sum;", "wallet.Coins = sum;"),
    body("public void Both(int sum)", "self->wallet->coins -= sum;", "wallet.Coins -= sum;"),
    body("public int Static()", "return `statics Wallet`->opened;", "return Wallet.Opened;"),
    body("public int Method()", "return self->wallet->spent;", "return wallet.GetSpent();"),
    body("public int Chain()", "return self->wallet->keeper->health;",
         "return wallet.KeeperHealth;"),
    body("public int NamedField()", "return self->wallet->shown;", "return wallet.shown;"),
    body("public int NoGetter()", "return self->wallet->secret;", "return wallet.secret;"),
    body("public int OfStruct()", "return self->seat.row;", "return seat.Row;"),
    body("public void Effects(int price)", """
        Wallet *wallet = self->wallet;
        wallet->spent += price;
        `Wallet::Audit`(wallet, price);""", "wallet.Pay(price);"),
    body("public void OtherEffects(Wallet from, int price)", """
        from->spent += price;
        `Wallet::Audit`(from, 3);""", """
        from.spent += price;
        from.Audit(3);"""),
    body("public void StructConstructor(int a, int b)", "self->seat = { a, b };",
         "seat = new Seat(b, a);"),
    body("public static Wallet Constructor(int sum, Unit unit)", """
        auto made = (Wallet *)runtime_new_object(`class Wallet`);
        made->coins = sum;
        made->secret = 77;
        set(made->keeper, unit);
        return made;""", "return new Wallet(sum, unit);"),
    body("public static Wallet Initialiser(int sum, Unit unit)", """
        auto made = `new Wallet`(sum, unit);
        made->shown = sum;
        return made;""", "return new Wallet(sum, unit) { shown = sum };"),
    body("public static int PastEmptyBase(Pouch<int> pouch)", "return pouch->first;",
         "return pouch.first;"),
    body("public static Ticket Blank(int gate)", "return { 0, gate, 0, 0 };",
         "return new Ticket { Gate = gate };")))
