decoder_sources += files('icalls.c', 'offsets.c', 'survey.c')
