decoder_sources += files('fields.c', 'image_reach.c', 'method.c', 'store.c', 'type.c')
