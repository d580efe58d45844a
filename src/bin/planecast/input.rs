//! Hands the files on the command line to the library's readers.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use planecast::io::{Input, Reader, WorldFile, is_regular_file, open_file};
use planecast::{Rebasing, Scene, World};

use crate::console;
use crate::failure::Failure;
use crate::overwrite::Outputs;
use crate::paths::{folder_of, has_extension, is_stream};

pub const SCENE_HELP: &str =
    "A .json scene, one .gltf, .glb, .ply, .off, .obj or .stl model, or a .tif or .asc raster";

// How a scene is read. A doc comment here would become the command's own help.
#[derive(clap::Args)]
pub struct SceneFlags {
    /// Subtract this point before rounding to f32. auto takes one near each part that is far from zero
    #[arg(
        long,
        value_name = "auto|none|X,Y,Z",
        allow_hyphen_values = true,
        default_value = "auto"
    )]
    pub origin: Rebasing,
    /// Make a shape of each object in an .obj file, or of each group if it has none
    #[arg(long)]
    pub split_objects: bool,
}

pub fn world(path: &Path, flags: &SceneFlags, outputs: &Outputs) -> Result<World, Failure> {
    let reader = reader(path, outputs)?.with_split_objects(flags.split_objects);
    let file = reader.with_rebasing(flags.origin).world(open(path)?)?;
    accept(&file, outputs)?;
    if flags.split_objects && !has_extension(path, "obj") {
        console::tell("warning: --split-objects has no effect, as the scene is not an .obj file");
    }
    Ok(file.into_world())
}

/// The same file about one origin.
pub fn scene(path: &Path, outputs: &Outputs) -> Result<Scene, Failure> {
    let file = reader(path, outputs)?.with_auto_origin().scene(open(path)?)?;
    accept(&file, outputs)?;
    Ok(file.into_scene())
}

fn reader(path: &Path, outputs: &Outputs) -> Result<Reader<'static>, Failure> {
    outputs.check_input("the command", path)?;
    Ok(Reader::new().with_folder(folder_of(path)))
}

fn accept(file: &WorldFile, outputs: &Outputs) -> Result<(), Failure> {
    outputs.check_parts(file.other_files())?;
    file.warnings().iter().for_each(|doubt| console::tell(format_args!("warning: {doubt}")));
    Ok(())
}

pub fn open(path: &Path) -> Result<Input<FileOrStdin>, Failure> {
    if is_stream(path) {
        return Ok(Input::new("standard input", FileOrStdin::Stdin));
    }
    let name = path.display().to_string();
    let file = open_file(path, File::options().read(true))
        .map_err(|error| Failure::cannot_read(&name, error))?;
    let input = if is_regular_file(&file) { Input::seekable } else { Input::new };
    Ok(input(name, FileOrStdin::File(file)))
}

pub enum FileOrStdin {
    File(File),
    Stdin,
}

impl Read for FileOrStdin {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::File(file) => file.read(buffer),
            Self::Stdin => io::stdin().read(buffer),
        }
    }
}

impl Seek for FileOrStdin {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        match self {
            Self::File(file) => file.seek(to),
            Self::Stdin => Err(io::ErrorKind::NotSeekable.into()),
        }
    }
}
