decoder_sources += files('icall_caches.c', 'ballots.c', 'icalls.c', 'offsets.c', 'survey.c')
