//! The header is what cbindgen makes of the source.

use std::fs;
use std::path::Path;

/// In the order that the header explains them in.
const MODULES: [&str; 9] =
    ["process", "status", "pointers", "scene", "shapes", "options", "shorthands", "batch", "cast"];

#[test]
fn the_header_is_not_stale() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    // Git may have checked the files out with Windows' line ends.
    let read = |path: &str| fs::read_to_string(root.join(path)).unwrap().replace('\r', "");
    assert_eq!(
        fs::read_dir(root.join("src")).unwrap().count(),
        MODULES.len() + 1,
        "list each module"
    );

    let mut config = cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap();
    config.header = Some(read("templates/opening.h").trim_end().to_owned());
    config.trailer = Some(read("templates/defaults.h"));
    let builder = cbindgen::Builder::new().with_config(config);
    let builder =
        MODULES.iter().fold(builder, |it, name| it.with_src(root.join(format!("src/{name}.rs"))));
    let mut header = Vec::new();
    builder.generate().unwrap().write(&mut header);

    if std::env::var_os("UPDATE_HEADER").is_some() {
        fs::write(root.join("include/planecast.h"), &header).unwrap();
    }
    assert!(
        read("include/planecast.h").as_bytes() == header,
        "planecast.h is stale; run this test with UPDATE_HEADER=1"
    );
}
