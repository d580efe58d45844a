//! Lets Cargo link the module without maturin, as `scripts/test` has it do. Only macOS needs this.

fn main() {
    pyo3_build_config::add_extension_module_link_args();
}
