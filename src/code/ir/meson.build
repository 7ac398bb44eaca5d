decoder_sources += files('evaluate.c')
decoder_dependencies += cc.find_library('m')
