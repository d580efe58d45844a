//! `bindgen MODULE.wasm FOLDER NAME` writes the module with its JavaScript and its types, as
//! `wasm-bindgen --target web` does.

mod minima;

use std::error::Error;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [module, folder, name] = &arguments[..] else {
        return Err("usage: bindgen MODULE.wasm FOLDER NAME".into());
    };
    let mut output = Bindgen::new()
        .input_path(module)
        .web(true)?
        .out_name(&name.to_string_lossy())
        .typescript(true)
        .omit_default_module_path(true)
        .generate_output()?;
    minima::quicken(output.wasm_mut());
    Ok(output.emit(folder)?)
}
