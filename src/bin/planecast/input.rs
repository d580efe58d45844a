//! Hands the files on the command line to the library's readers.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use planecast::io::{Input, Reader, SceneFile, Warning};
use planecast::{Camera, Origin};

use crate::console;
use crate::failure::Failure;
use crate::origin::OriginFlag;
use crate::overwrite::Outputs;
use crate::paths::{folder_of, has_extension, is_stream};

pub const SCENE_HELP: &str = "A .json scene, or one .gltf, .glb, .ply, .obj or .stl model";

pub type Table<T> = planecast::io::Table<T, FileOrStdin>;

// How a scene is read. A doc comment here would become the command's own help.
#[derive(clap::Args, Default)]
pub struct SceneFlags {
    /// For map coordinates: subtract this point before rounding to f32. auto takes one near a
    /// scene that is far from zero [default: auto for a scene, otherwise none]
    #[arg(long, value_name = "auto|none|X,Y,Z", allow_hyphen_values = true)]
    pub origin: Option<OriginFlag>,
    /// Make a shape of each object in an .obj file, or of each group if it has none
    #[arg(long)]
    pub split_objects: bool,
}

pub fn scene(path: &Path, flags: &SceneFlags, outputs: &Outputs) -> Result<SceneFile, Failure> {
    outputs.check_input("the command", path)?;
    let reader = Reader::new().with_folder(folder_of(path)).with_split_objects(flags.split_objects);
    let reader = match flags.origin.unwrap_or_default() {
        OriginFlag::Auto => reader.with_auto_origin(),
        OriginFlag::None => reader,
        OriginFlag::At(origin) => reader.with_origin(origin),
    };
    let file = reader.scene(open(path)?)?;
    outputs.check_parts(file.other_files())?;
    warn(file.warnings());
    if flags.split_objects && !has_extension(path, "obj") {
        console::tell("warning: --split-objects has no effect, as the scene is not an .obj file");
    }
    Ok(file)
}

pub fn camera(path: &Path, origin: Origin) -> Result<Camera, Failure> {
    Ok(Reader::new().with_origin(origin).camera(open(path)?)?)
}

/// Opens a table with one of [`Reader`]'s methods, and tells the user of doubts about it.
pub fn table<T>(
    path: &Path,
    origin: Origin,
    read: impl FnOnce(&Reader<'static>, Input<FileOrStdin>) -> Result<Table<T>, planecast::io::Error>,
) -> Result<Table<T>, Failure> {
    let table = read(&Reader::new().with_origin(origin), open(path)?)?;
    warn(table.warnings());
    Ok(table)
}

fn warn(doubts: &[Warning]) {
    doubts.iter().for_each(|doubt| console::tell(format_args!("warning: {doubt}")));
}

fn open(path: &Path) -> Result<Input<FileOrStdin>, Failure> {
    if is_stream(path) {
        return Ok(Input::new("standard input", FileOrStdin::Stdin));
    }
    let name = path.display().to_string();
    let file = File::open(path).map_err(|error| Failure::cannot_read(&name, error))?;
    let is_regular = file.metadata().is_ok_and(|it| it.is_file());
    let input = if is_regular { Input::seekable } else { Input::new };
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
