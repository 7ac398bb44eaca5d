decoder_sources += files('evaluate.c', 'interpreter.c')
decoder_dependencies += cc.find_library('m')
decoder_sources += files('lifted_print.c', 'lifted_verify.c')
