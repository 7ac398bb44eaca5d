"""Tables, trees of comparisons and bit masks read as one `switch` or as plain comparisons."""

from bodies import bodies, body, extend_arena
from fixture import declare, enum, method
from harness import fnv1a

WORDS = ["north", "south", "east", "west", "up", "down", "wait"]
MOVES = ["Open", "Close", "Ring", "Open", "Close", "Ring", "Knock"]


@extend_arena
def _string_members(game):
    string = game.find("System.String")
    if not any(each.name == "op_Equality" for each in string.members):
        string.members.append(method("public static bool op_Equality(string a, string b)"))


def _by_hash():
    cases = "".join(f"""
        case {int(fnv1a(word), 16)}u:
            if (`string::op_Equality`(word, `string {word}`))
                goto {move};
            break;""" for word, move in zip(WORDS, MOVES))
    sections = "".join(f"{move}: `Switches::{move}`(); goto end;" for move in dict.fromkeys(MOVES))
    return f"""
        switch (`<PrivateImplementationDetails>::ComputeStringHash`(word)) {{ {cases} }}
        `Switches::Note`(0);
        goto end;
        {sections}
        end: `Switches::Note`(1);"""


test_switches = bodies(
    enum("public enum Flow.Mood", {"Calm": 0, "Alert": 1, "Angry": 2, "Afraid": 3, "Asleep": 4}),
    declare("internal class <PrivateImplementationDetails>",
            method("internal static uint ComputeStringHash(string s)")),
    declare(
        "public class Flow.Switches",
        *(method(f"public static void {name}()") for name in dict.fromkeys(MOVES)),
        method("public static void Note(int value)"),
        body("public static void Table(int order)", """
            switch (order) {
            case 3: `Switches::Open`(); break;
            case 4: case 8: `Switches::Close`(); break;
            case 5: `Switches::Ring`(); break;
            case 7: `Switches::Knock`(); break;
            default: `Switches::Note`(0);
            }""", """
            switch (order)
            {
                case 3:
                    Open();
                    break;
                case 4:
                case 8:
                    Close();
                    break;
                case 5:
                    Ring();
                    break;
                case 7:
                    Knock();
                    break;
                default:
                    Note(0);
                    break;
            }"""),
        body("public static void Tree(int order)", """
            switch (order) {
            case -40: `Switches::Open`(); break;
            case 100: `Switches::Close`(); break;
            case 2500: `Switches::Ring`(); break;
            case 70000: `Switches::Knock`(); break;
            }""", """
            switch (order)
            {
                case -40:
                    Open();
                    break;
                case 100:
                    Close();
                    break;
                case 2500:
                    Ring();
                    break;
                case 70000:
                    Knock();
                    break;
            }"""),
        body("public static void ByMood(Mood mood)", """
            switch (mood) {
            case 1: `Switches::Open`(); break;
            case 2: `Switches::Close`(); break;
            case 3: `Switches::Ring`(); break;
            case 4: `Switches::Knock`(); break;
            }""", """
            switch (mood)
            {
                case Mood.Alert:
                    Open();
                    break;
                case Mood.Angry:
                    Close();
                    break;
                case Mood.Afraid:
                    Ring();
                    break;
                case Mood.Asleep:
                    Knock();
                    break;
            }"""),
        body("public static void Mask(char c)", r"""
            if (c == '\t' || c == '\n' || c == '\r' || c == ' ')
                `Switches::Open`();""", r"""
            if (c == '\t' || c == '\n' || c == '\r' || c == ' ')
                Open();"""),
        body("public static bool IsDigit(char c)", "return c >= '0' && c <= '9';",
             "return c >= '0' && c <= '9';"),
        body("public static bool IsMonth(int month)", "return month >= 1 && month <= 12;",
             "return month >= 1 && month <= 12;"),
        body("public static bool IsUpset(Mood mood)", "return mood == 2 || mood == 3;",
             "return mood == Mood.Angry || mood == Mood.Afraid;"),
        body("public static int Price(Mood mood)", """
            switch (mood) {
            case 1: return 25;
            case 2: return 700;
            case 3: return -4;
            case 4: return 90;
            default: return 1;
            }""", """
            switch (mood)
            {
                case Mood.Alert:
                    return 25;
                case Mood.Angry:
                    return 700;
                case Mood.Afraid:
                    return -4;
                case Mood.Asleep:
                    return 90;
                default:
                    return 1;
            }""", {"elf-arm-*": None}),  # there the table's address is made under a condition
        body("public static float Speed(bool runs)", "return runs ? 7.5f : 2.25f;",
             "return runs ? 7.5f : 2.25f;"),
        body("public static void ByWord(string word)", _by_hash(), """
            switch (word)
            {
                case "down":
                case "east":
                    Ring();
                    break;
                case "north":
                case "west":
                    Open();
                    break;
                case "south":
                case "up":
                    Close();
                    break;
                case "wait":
                    Knock();
                    break;
                default:
                    Note(0);
                    break;
            }
            Note(1);""", {"elf-thumb-*": None})))  # the literals are lost there
