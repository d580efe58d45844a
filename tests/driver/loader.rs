//! Builds `faulty.c`. The server's tests use this too.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

/// Where the driver has been built, for `LD_LIBRARY_PATH`.
pub fn folder() -> &'static Path {
    static FOLDER: OnceLock<PathBuf> = OnceLock::new();
    FOLDER.get_or_init(|| {
        let loader = Command::new("cc").arg("-print-file-name=libvulkan.so.1").output().unwrap();
        let loader = String::from_utf8(loader.stdout).unwrap();
        assert!(loader.starts_with('/'), "these tests need the Vulkan loader");
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("faulty");
        std::fs::create_dir_all(&folder).unwrap();
        // Another process may be using the last one.
        let built = tempfile::NamedTempFile::new_in(&folder).unwrap();
        let mut compiler = Command::new("cc")
            .args(["-shared", "-fPIC", "-O1", "-Wall", "-Werror", "-Wl,-z,nodelete"])
            .arg(format!("-DLOADER={:?}", loader.trim()))
            .args(["-x", "c", "-", "-ldl", "-o"])
            .arg(built.path())
            .stdin(Stdio::piped())
            .spawn()
            .unwrap();
        compiler.stdin.take().unwrap().write_all(include_bytes!("faulty.c")).unwrap();
        assert!(compiler.wait().unwrap().success());
        built.persist(folder.join("libvulkan.so.1")).unwrap();
        folder
    })
}
