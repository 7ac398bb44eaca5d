decoder_sources += files('icall_caches.c', 'icalls.c', 'offsets.c', 'survey.c')
