decoder_sources += files()
