strict: very
