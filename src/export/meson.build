decoder_sources += files(
)
