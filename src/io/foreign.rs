//! Names a file that was refused because it is in another format.
//!
//! A file is looked up only once it has been refused, so a likeness costs no sound file its reading.

use std::io::Read;

use super::error::{Error, ErrorKind};
use super::input::has_extension;
use super::stream::Stream;

const EXPORT: &str = "export it as .glb, .obj or .ply";
const TESSELLATE: &str = "export a mesh from it as .glb, .stl or .obj";
const MESH_POINTS: &str = "make a mesh of it, or a GeoTIFF of its heights";
const CONVERT_RASTER: &str = "convert it to a GeoTIFF with `gdal_translate`";
const PICTURE: &str = "if its pixels are heights, convert it to a GeoTIFF with `gdal_translate`";
const UNPACK: &str = "unpack it first";

pub struct Format {
    /// What a file of it is.
    noun: &'static str,
    remedy: &'static str,
    /// Separated by spaces.
    extensions: &'static str,
    /// How a file may begin.
    signatures: &'static [&'static [u8]],
}

const fn format(
    noun: &'static str,
    remedy: &'static str,
    extensions: &'static str,
    signatures: &'static [&'static [u8]],
) -> Format {
    Format { noun, remedy, extensions, signatures }
}

/// These are read, under their own names.
#[rustfmt::skip]
const MISNAMED: &[Format] = &[
    format("a binary glTF model", "end its name in .glb", "glb gltf", &[b"glTF"]),
    format("a PLY model", "end its name in .ply", "ply", &[b"ply\n", b"ply\r"]),
    format("an OFF model", "end its name in .off", "off", &[b"OFF\n", b"OFF\r", b"COFF\n", b"COFF\r"]),
    format("a TIFF", "end its name in .tif", "tif tiff", &[b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"]),
    format("an ESRI grid", "end its name in .asc", "asc", &[b"ncols", b"NCOLS"]),
];

#[rustfmt::skip]
const UNREAD: &[Format] = &[
    format("an FBX model", EXPORT, "fbx", &[b"Kaydara FBX", b"; FBX"]),
    format("a COLLADA model", EXPORT, "dae zae", &[]),
    format("a USD scene", EXPORT, "usd usda usdc usdz", &[b"#usda", b"PXR-USDC"]),
    format("a Blender project", EXPORT, "blend blend1", &[b"BLENDER"]),
    format("a 3ds Max model", EXPORT, "3ds max", &[]),
    format("a Maya scene", EXPORT, "ma mb", &[b"//Maya"]),
    format("a Cinema 4D project", EXPORT, "c4d", &[]),
    format("a SketchUp model", EXPORT, "skp", &[]),
    format("an Alembic archive", EXPORT, "abc", &[b"Ogawa"]),
    format("a 3MF or AMF model", EXPORT, "3mf amf", &[]),
    format("a VRML or X3D scene", EXPORT, "wrl vrml x3d", &[b"#VRML"]),
    format("a VTK data set", EXPORT, "vtk vtp vtu", &[b"# vtk"]),
    format("a bare Draco mesh", "convert it to .ply with `draco_decoder`", "drc", &[b"DRACO"]),
    format("an OBJ's materials", "use the .obj file beside it", "mtl", &[]),
    format("a CityGML or CityJSON model", EXPORT, "gml citygml cityjson", &[]),
    format("a STEP or IFC model", TESSELLATE, "", &[b"ISO-10303-21"]),
    format("a STEP model", TESSELLATE, "step stp", &[]),
    format("an IFC model", "convert it to .glb with `IfcConvert`", "ifc ifczip", &[]),
    format("an IGES model", TESSELLATE, "iges igs", &[]),
    format("a Rhino model", TESSELLATE, "3dm", &[b"3D Geometry File Format"]),
    format("an AutoCAD drawing", TESSELLATE, "dwg dxf", &[b"AC10"]),
    format("a CAD program's own file", TESSELLATE, "rvt sldprt sldasm ipt iam f3d fcstd", &[]),
    format("a LAS point cloud", MESH_POINTS, "las laz", &[b"LASF"]),
    format("a point cloud", MESH_POINTS, "e57 pcd pts xyz", &[b"ASTM-E57", b"# .PCD"]),
    format("a map's vector layer", "extrude it to a mesh, or use `gdal_rasterize`", "shp geojson kml kmz", &[]),
    format("a raster in a format that is not read", CONVERT_RASTER, "hgt dem dt1 dt2 bil flt img jp2 nc vrt gpkg", &[]),
    format("a PNG picture", PICTURE, "png", &[b"\x89PNG"]),
    format("a JPEG picture", PICTURE, "jpg jpeg", &[b"\xff\xd8\xff"]),
    format("a picture", PICTURE, "gif bmp webp exr tga", &[b"GIF8"]),
    format("a zip archive", UNPACK, "zip", &[b"PK\x03\x04"]),
    format("a gzip archive", UNPACK, "gz tgz", &[b"\x1f\x8b"]),
    format("an archive", UNPACK, "7z rar tar xz bz2 zst", &[b"7z\xbc\xaf", b"Rar!", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd"]),
    format("a PDF document", "use the model that it was made from", "pdf", &[b"%PDF"]),
    format("a web page", "download the file itself", "html htm", &[b"<!DOCTYPE html", b"<!doctype html", b"<html"]),
    format("a Git LFS pointer", "fetch the file with `git lfs pull`", "", &[b"version https://git-lfs"]),
];

impl Format {
    /// The format that is not read and has this name's extension.
    pub fn by_name(name: &str) -> Option<&'static Self> {
        UNREAD.iter().find(|it| it.is_named(name))
    }

    /// The format that a file's first bytes show, unless that is read under the file's `name`.
    pub fn by_content(name: &str, head: &[u8]) -> Option<&'static Self> {
        let mut all = MISNAMED.iter().filter(|it| !it.is_named(name)).chain(UNREAD);
        all.find(|it| it.signatures.iter().any(|start| head.trim_ascii_start().starts_with(start)))
    }

    fn is_named(&self, name: &str) -> bool {
        self.extensions.split_whitespace().any(|extension| has_extension(name, extension))
    }

    pub fn problem(&self) -> String {
        format!("this is {}; {}", self.noun, self.remedy)
    }
}

/// A better refusal than `error`, for a file that is known to be in another `format`.
pub fn reworded(error: Error, format: Option<&Format>) -> Error {
    format
        .filter(|_| error.kind() != ErrorKind::Io)
        .map(|it| Error::new(error.file(), it.problem()))
        .unwrap_or(error)
}

/// Has `read` read an input that is named as a model or a raster is, but may be neither.
pub fn read_or_identify<R: Read, T>(
    input: Stream<R>,
    read: impl FnOnce(Stream<R>) -> Result<T, Error>,
) -> Result<T, Error> {
    if input.head().is_empty() {
        return Err(input.refuse("the file is empty"));
    }
    let format = Format::by_content(input.name(), input.head());
    read(input).map_err(|error| reworded(error, format))
}
