#include "code/decompile/generated/machine.h"

void awaits_restore(struct machine *machine)
{
	workshop_give_up(machine->shop);
}
