decoder_sources += files('itanium.c', 'msvc.c', 'msvc_compressed.c', 'msvc_plain.c', 'unwind.c')
