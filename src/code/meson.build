decoder_sources += files(
  'body.c',
  'callers.c',
  'flow.c',
  'flow_values.c',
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
  'symbols.c',
  'thunks.c',
  'wasm_instruction.c',
  'wasm_stack.c',
)

# Zydis installs no pkg-config file, and version 3 has another interface.
zydis = cc.find_library('Zydis', has_headers: 'Zydis/Zydis.h', required: get_option('zydis'))
have_zydis = zydis.found() and cc.has_function('ZydisDecoderDecodeInstruction', dependencies: zydis)
if have_zydis
  decoder_sources += files('scan_x86.c')
  decoder_dependencies += zydis
elif get_option('zydis').enabled()
  error('Zydis 4 or later is needed')
endif
config.set('HAVE_ZYDIS', have_zydis)
