//! A kernel's way from a folder of WGSL to machine code, and the files that `--dump` keeps of it.

use std::fs;
use std::path::PathBuf;

use planecast::_gpustats::Recipe;

use crate::args::Options;
use crate::driver::{ASSEMBLY, Compiled, Driver};
use crate::{Result, spirv};

/// RADV's listings, and the ending of each one's file.
const LISTINGS: [(&str, &str); 3] = [("NIR Shader(s)", "nir"), ("ACO IR", "aco"), (ASSEMBLY, "s")];

pub struct Compiler {
    driver: Driver,
    shaders: PathBuf,
    options: Options,
}

impl Compiler {
    pub fn new(shaders: PathBuf, options: Options) -> Result<Self> {
        if !shaders.is_dir() {
            return Err(format!(
                "{} is not a folder; pass planecast's shaders/",
                shaders.display()
            )
            .into());
        }
        let driver = Driver::open().map_err(|error| {
            format!(
                "cannot open RADV: {error}; install libvulkan1, start this through the script \
                 benches/gpustats/gpustats, and check MESA and RADV_FORCE_FAMILY"
            )
        })?;
        Ok(Self { driver, shaders, options })
    }

    /// The chip and the version of Mesa.
    pub fn name(&self) -> &str {
        &self.driver.name
    }

    pub fn compile(&self, recipe: &Recipe, keeps_loops: bool) -> Result<Compiled> {
        let source: String =
            recipe.files.iter().map(|name| self.read(name)).collect::<Result<_>>()?;
        let own = recipe.constants.iter().map(|&(name, value)| (name.to_owned(), value));
        let constants: Vec<_> = own.chain(self.options.constants.iter().cloned()).collect();
        let mut spirv = spirv::compile(&source, recipe, &constants, self.options.checks())
            .map_err(|error| format!("cannot compile {}: {error}", recipe.name))?;
        if keeps_loops {
            spirv::keep_loops_rolled(&mut spirv);
        }
        let compiled = self.driver.compile(&spirv, recipe.entry_point)?;

        self.dump(&recipe.name, "spv", bytemuck::cast_slice(&spirv))?;
        for (kind, ending) in LISTINGS {
            if let Some(listing) = compiled.listings.get(kind) {
                self.dump(&recipe.name, ending, listing.as_bytes())?;
            }
        }
        Ok(compiled)
    }

    /// Writes a file if `--dump` was given.
    pub fn dump(&self, name: &str, ending: &str, bytes: &[u8]) -> Result<()> {
        let Some(folder) = &self.options.dump else { return Ok(()) };
        let path = folder.join(format!("{}.{ending}", name.replace(['/', ':'], "-")));
        fs::create_dir_all(folder).and_then(|()| fs::write(&path, bytes)).map_err(|error| {
            format!("cannot write {}: {error}; give --dump another folder", path.display()).into()
        })
    }

    fn read(&self, name: &str) -> Result<String> {
        let path = self.shaders.join(format!("{name}.wgsl"));
        fs::read_to_string(&path).map_err(|error| {
            format!("cannot read {}: {error}; pass planecast's shaders/ or a copy", path.display())
                .into()
        })
    }
}
