if have_zydis
  decoder_sources += files(
    'arithmetic.c',
    'bits.c',
    'control.c',
    'flags.c',
    'form.c',
    'moves.c',
    'operands.c',
    'packed.c',
    'reals.c',
    'shuffles.c',
    'step.c',
    'x87.c',
  )
endif
