decoder_sources += files(
  'crash_log.c',
  'frame_names.c',
  'game_module.c',
  'ips_frames.c',
  'managed_frames.c',
  'native_frames.c',
  'wasm_frames.c',
)
