//! Names the shared library, or programs would look for it in the folder where it was built.

fn main() {
    match std::env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("linux") => println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,libplanecast_c.so"),
        Ok("macos") => {
            println!("cargo::rustc-link-arg-cdylib=-Wl,-install_name,@rpath/libplanecast_c.dylib")
        }
        _ => {}
    }
    println!("cargo::rerun-if-changed=build.rs");
}
