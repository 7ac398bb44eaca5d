decoder_sources += files(
  'disassembler.c',
  'interop_names.c',
  'attributes/attribute_class.c',
  'attributes/attribute_generator.c',
  'attributes/attribute_inlined.c',
  'attributes/generator_values.c',
  'functions/body.c',
  'functions/function_lookup.c',
  'functions/helpers.c',
  'functions/owners.c',
  'functions/thunks.c',
  'functions/thunks_wasm.c',
  'scan/flow.c',
  'scan/flow_values.c',
  'scan/helper_uses.c',
  'scan/initializers.c',
  'scan/scan.c',
  'scan/scan_arm.c',
  'scan/scan_arm64.c',
  'scan/scan_thumb.c',
  'scan/scan_wasm.c',
  'scan/wasm_stack.c',
  'trace/trace.c',
  'trace/trace_arguments.c',
  'trace/trace_values.c',
  'trace/trace_wasm.c',
  'wasm/forwarder.c',
  'wasm/instruction.c',
  'wasm/invoke.c',
  'wasm/mnemonics.c',
  'wasm/text.c',
  'xref/callers.c',
  'xref/field_uses.c',
  'xref/references.c',
  'xref/state_machine.c',
)

# Zydis installs no pkg-config file, and version 3 has another interface.
zydis = cc.find_library('Zydis', has_headers: 'Zydis/Zydis.h', required: get_option('zydis'))
have_zydis = zydis.found() and cc.has_function('ZydisDecoderDecodeInstruction', dependencies: zydis)
if have_zydis
  decoder_sources += files('scan/scan_x86.c', 'scan/x86_instruction.c', 'trace/trace_x86.c')
  decoder_dependencies += zydis
elif get_option('zydis').enabled()
  error('Zydis 4 or later is needed')
endif
config.set('HAVE_ZYDIS', have_zydis)

# Version 6 renames all that belongs to arm64.
capstone = dependency('capstone', version: ['>= 4', '< 6'], required: get_option('capstone'))
if capstone.found()
  decoder_sources += files('trace/trace_arm.c', 'trace/trace_arm64.c')
  decoder_dependencies += capstone.as_system()
endif
config.set('HAVE_CAPSTONE', capstone.found())
subdir('cpu')
subdir('ir')
subdir('analysis')
subdir('runtime')
subdir('decompile')
