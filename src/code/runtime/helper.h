/* The functions of the runtime that generated code calls, by what they do. */
#pragma once

enum helper_kind {
	HELPER_NONE,
	HELPER_NOTHING,        /* an empty function */
	HELPER_FILL_SLOTS,     /* (a slot's address, or before version 27 a row of usageLists) */
	HELPER_PREPARE,        /* (class or method): initialises it, and may return it */
	HELPER_NEW_OBJECT,     /* (class) */
	HELPER_NEW_ARRAY,      /* (class, length) */
	HELPER_NEW_GRID,       /* (class, address of the lengths): an array of several dimensions */
	HELPER_BOX,            /* (class, address of the value) */
	HELPER_AS,             /* (object, class): the object, or null */
	HELPER_UNBOX,          /* (object, class, room for the value): its address */
	HELPER_IS_NOT_NULL,    /* (class, address of a value of a generic parameter) */
	HELPER_IS_ASSIGNABLE,  /* (class, class of an object) */
	HELPER_THREAD_STATICS, /* (class) */
	HELPER_WRITE_BARRIER,  /* (address that a reference was just stored at) */
	HELPER_FIND_INTERFACE, /* (object, interface, slot): the entry of its vtable */
	HELPER_FIND_GENERIC,   /* (method of a vtable, generic method) */
	HELPER_THROW,          /* (exception) */
	HELPER_CATCH,          /* no call, but the start of a handler: gives the exception */
	HELPER_STACK_SMASHED,  /* (): the stack protector has failed */
	HELPER_ASSERTION,      /* (kind, file, line): a debug build asks whether to break */
	HELPER_COPY,           /* memcpy and memmove */
	HELPER_FILL,           /* memset */
	HELPER_CLEAR,          /* (address, size) */
	HELPER_KIND_COUNT
};
