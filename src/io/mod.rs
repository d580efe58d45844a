//! Reads and writes the files of `docs/files.md`.
