decoder_sources += files(
  'disassembler.c',
  'interop_names.c',
  'attributes/attribute_class.c',
  'attributes/attribute_generator.c',
  'attributes/attribute_inlined.c',
  'attributes/generator_values.c',
  'functions/body.c',
  'functions/code_sizes.c',
  'functions/function_lookup.c',
  'functions/exceptions.c',
  'functions/helper_uses.c',
  'functions/helpers.c',
  'functions/initializers.c',
  'functions/owners.c',
  'functions/thunk_code.c',
  'functions/thunks.c',
  'functions/thunks_wasm.c',
  'machine/replay.c',
  'machine/replay_values.c',
  'machine/sites.c',
  'wasm/forwarder.c',
  'wasm/instruction.c',
  'wasm/invoke.c',
  'wasm/mnemonics.c',
  'wasm/text.c',
  'xref/authors.c',
  'xref/field_uses.c',
  'xref/references.c',
  'xref/referrers.c',
  'xref/state_machine.c',
)

# Zydis installs no pkg-config file, and version 3 has another interface.
zydis = cc.find_library('Zydis', has_headers: 'Zydis/Zydis.h', required: get_option('zydis'))
have_zydis = zydis.found() and cc.has_function('ZydisDecoderDecodeInstruction', dependencies: zydis)
if have_zydis
  decoder_dependencies += zydis
elif get_option('zydis').enabled()
  error('Zydis 4 or later is needed')
endif
config.set('HAVE_ZYDIS', have_zydis)

# Version 6 renames all that belongs to arm64.
capstone = dependency('capstone', version: ['>= 4', '< 6'], required: get_option('capstone'))
if capstone.found()
  decoder_dependencies += capstone.as_system()
endif
config.set('HAVE_CAPSTONE', capstone.found())
subdir('cpu')
subdir('ir')
subdir('analysis')
subdir('runtime')
subdir('decompile')
