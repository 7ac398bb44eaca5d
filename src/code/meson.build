decoder_sources += files(
  'attribute_class.c',
  'attribute_inlined.c',
  'body.c',
  'callers.c',
  'disassembler.c',
  'flow.c',
  'flow_values.c',
  'generator.c',
  'generator_values.c',
  'helper_uses.c',
  'helpers.c',
  'initializers.c',
  'owners.c',
  'place.c',
  'references.c',
  'scan.c',
  'scan_arm.c',
  'scan_arm64.c',
  'scan_stub.c',
  'scan_thumb.c',
  'scan_wasm.c',
  'strings.c',
  'stubs.c',
  'symbols.c',
  'thunks.c',
  'thunks_wasm.c',
  'trace.c',
  'trace_arguments.c',
  'trace_values.c',
  'trace_wasm.c',
  'wasm_forwarder.c',
  'wasm_instruction.c',
  'wasm_invoke.c',
  'wasm_mnemonics.c',
  'wasm_stack.c',
  'wasm_text.c',
)

# Zydis installs no pkg-config file, and version 3 has another interface.
zydis = cc.find_library('Zydis', has_headers: 'Zydis/Zydis.h', required: get_option('zydis'))
have_zydis = zydis.found() and cc.has_function('ZydisDecoderDecodeInstruction', dependencies: zydis)
if have_zydis
  decoder_sources += files('scan_x86.c', 'x86_instruction.c', 'trace_x86.c')
  decoder_dependencies += zydis
elif get_option('zydis').enabled()
  error('Zydis 4 or later is needed')
endif
config.set('HAVE_ZYDIS', have_zydis)

# Version 6 renames all that belongs to arm64.
capstone = dependency('capstone', version: ['>= 4', '< 6'], required: get_option('capstone'))
if capstone.found()
  decoder_sources += files('trace_arm.c', 'trace_arm64.c')
  decoder_dependencies += capstone.as_system()
endif
config.set('HAVE_CAPSTONE', capstone.found())
subdir('cpu')
subdir('ir')
