//! The way in to every format, and the settings that they share.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::folder::Folder;
use super::input::Quota;
use super::resolver::Resolver;
use super::scene::{self, Origins};
use super::terrain::Terrain;
use super::{
    Error, FilterColumn, Input, Model, RayTable, RowKind, SceneFile, Table, WorldFile, camera,
    model, raster, table,
};
use crate::stop::Cancelled;
use crate::{
    Camera, CancelToken, Origin, Plane, Ray, Rebasing, World, WorldCamera, WorldDirections,
};

/// Reads any number of [`Input`]s with the same settings.
///
/// A new one opens no file: it refuses a scene that has a `path`, and a glTF model whose buffer is
/// another file.
/// [`with_folder`](Self::with_folder), [`with_files`](Self::with_files) and
/// [`with_resolver`](Self::with_resolver) say what a `path` stands for, and the last call wins.
#[derive(Clone, Debug, Default)]
pub struct Reader<'a> {
    resolver: Resolver<'a>,
    /// Unless it is set, a world chooses its origins, and all else is read as it is.
    rebasing: Option<Rebasing>,
    splits_objects: bool,
    quota: Quota,
}

impl<'a> Reader<'a> {
    /// A reader that opens no file.
    pub fn new() -> Self {
        Self::default()
    }

    /// Opens a scene's `path` as a file, relative to `folder`.
    ///
    /// A path may be absolute or lead out of the folder, so this is not for a stranger's scenes.
    ///
    /// A glTF model's buffers may then be files too, but only beside or below the model. One that
    /// is not an [`Input::file`] is taken to lie in `folder`.
    #[must_use]
    pub fn with_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.resolver = Resolver::Folder(Folder::on_disk(folder.into()));
        self
    }

    /// Has these files, each a path and its bytes, stand in for the disk. A scene or a model that
    /// is [opened](Self::open) among them finds the others from its own folder.
    ///
    /// ```
    /// use planecast::io::Reader;
    ///
    /// let scene = r#"{"shapes": [{"type": "mesh", "path": "parts/sail.obj"}]}"#;
    /// let sail = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
    /// let reader = Reader::new().with_files([("boat.json", scene), ("parts/sail.obj", sail)]);
    /// assert_eq!(reader.world(reader.open("boat.json"))?.triangle_count(), 1);
    /// # Ok::<(), planecast::io::Error>(())
    /// ```
    #[must_use]
    pub fn with_files(
        mut self,
        files: impl IntoIterator<Item = (impl Into<PathBuf>, impl Into<Vec<u8>>)>,
    ) -> Self {
        let files = files.into_iter().map(|(path, bytes)| (path.into(), bytes.into()));
        self.resolver = Resolver::Folder(Folder::in_memory(files));
        self
    }

    /// One of [its files](Self::with_files), or if it has none, what [`Input::file`] gives.
    pub fn open<P: AsRef<Path>>(&self, path: P) -> Input<impl Read + Send + use<P>> {
        self.resolver.folder().unwrap_or(&Folder::default()).open(path.as_ref())
    }

    /// Has `resolve` give the model for a scene's `path`, which it gets as written. It is called
    /// once for each different path in a scene.
    ///
    /// ```
    /// use std::collections::HashMap;
    /// use planecast::io::{ErrorKind, Input, Reader};
    ///
    /// let obj = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
    /// let wheel = Reader::new().model(Input::new("wheel.obj", obj.as_bytes()))?;
    /// let uploads = HashMap::from([("wheel.obj", wheel)]);
    /// let reader = Reader::new().with_resolver(|path| {
    ///     Ok(uploads.get(path).ok_or("there is no such mesh; upload it first")?.clone())
    /// });
    ///
    /// let read = |path: &str| {
    ///     let text = format!(r#"{{"shapes": [{{"type": "mesh", "path": "{path}"}}]}}"#);
    ///     reader.scene(Input::new("car.json", text.as_bytes()))
    /// };
    /// assert_eq!(read("wheel.obj")?.into_scene().len(), 1);
    /// assert_eq!(read("../door.obj").unwrap_err().kind(), ErrorKind::Unresolved);
    /// # Ok::<(), planecast::io::Error>(())
    /// ```
    #[must_use]
    pub fn with_resolver<F>(mut self, resolve: F) -> Self
    where
        F: Fn(&str) -> Result<Model, Box<dyn std::error::Error + Send + Sync>> + Send + Sync + 'a,
    {
        self.resolver = Resolver::Custom(Arc::new(resolve));
        self
    }

    /// Sets how positions are rebased. By default a [world](Self::world) chooses its own origins, and
    /// nothing is subtracted from what is read in f32.
    #[must_use]
    pub fn with_rebasing(self, rebasing: Rebasing) -> Self {
        Self { rebasing: Some(rebasing), ..self }
    }

    /// Subtracts `origin` from every position before it is rounded to f32.
    #[must_use]
    pub fn with_origin(self, origin: Origin) -> Self {
        self.with_rebasing(origin.into())
    }

    /// Has each [scene](Self::scene) take one origin near its shapes, which is zero unless they lie far away.
    /// Models, cameras, rays and planes must move with a scene, so they are refused until the
    /// reader is given its origin:
    ///
    /// ```
    /// use planecast::io::{Input, Reader};
    ///
    /// let roof = "v 431250.25 5412780 9\nv 431251 5412780 9\nv 431251 5412781 9\nf 1 2 3\n";
    /// let file = Reader::new().with_auto_origin().scene(Input::new("roof.obj", roof.as_bytes()))?;
    /// assert_eq!(file.origin().position(), [431_251.0, 5_412_781.0, 0.0]);
    /// let tables = Reader::new().with_origin(file.origin());
    /// # Ok::<(), planecast::io::Error>(())
    /// ```
    #[must_use]
    pub fn with_auto_origin(self) -> Self {
        self.with_rebasing(Rebasing::Auto)
    }

    /// Whether an .obj file that is read as a scene gives one shape for each `o` that has faces, or
    /// for each `g` in a file with no `o`. By default it gives one shape, as a `path` always does.
    #[must_use]
    pub fn with_split_objects(mut self, split: bool) -> Self {
        self.splits_objects = split;
        self
    }

    /// Refuses a model or a scene that would store more triangles than this, before it takes their
    /// memory. An instance counts only where it needs a copy. A small file can stand for gigabytes.
    ///
    /// A model may have three times as many vertices, and a raster 16 times as many samples.
    #[must_use]
    pub fn with_max_triangles(mut self, triangles: usize) -> Self {
        self.quota.triangles = triangles;
        self
    }

    /// Likewise for the shapes of a scene, and the nodes and instances of a glTF model.
    #[must_use]
    pub fn with_max_shapes(mut self, shapes: usize) -> Self {
        self.quota.shapes = shapes;
        self
    }

    /// Has every read end with [`ErrorKind::Cancelled`](super::ErrorKind::Cancelled) soon after `token`
    /// is cancelled. It cannot interrupt an input that waits for its bytes.
    ///
    /// ```
    /// use planecast::CancelToken;
    /// use planecast::io::{ErrorKind, Input, Reader};
    ///
    /// let token = CancelToken::new();
    /// let reader = Reader::new().with_cancel_token(token.clone());
    /// token.cancel();
    /// let error = reader.model(Input::new("a.obj", &b"v 0 0 0\n"[..])).unwrap_err();
    /// assert_eq!(error.kind(), ErrorKind::Cancelled);
    /// ```
    #[must_use]
    pub fn with_cancel_token(mut self, token: CancelToken) -> Self {
        self.quota.cancel = token;
        self
    }

    /// Reads a model whose name ends in .gltf, .glb, .ply, .off, .obj or .stl, merges it into one mesh,
    /// and builds its BVH. A raster, which ends in .tif, .tiff or .asc, is read for a
    /// [resolver](Self::with_resolver) to give to scenes.
    ///
    /// # Errors
    /// If it has another name, cannot be read, is damaged or is past a limit.
    pub fn model(&self, input: Input<impl Read>) -> Result<Model, Error> {
        self.read(input, |input| {
            if let Some(format) = raster::format_of(&input) {
                let name = input.name.clone();
                let terrain = Terrain::read(format, input, self.resolver.folder())?;
                return Ok(Model::of_raster(terrain, name));
            }
            let origin = self.origin_for(&input)?;
            Model::new(model::read(input, self.resolver.folder(), false)?, origin, &self.quota)
        })
    }

    /// Reads a world from a scene file or, if the input is named as a model or a raster is, from that.
    ///
    /// # Errors
    /// If it cannot be read, is damaged or past a limit, has a shape that a world refuses, or has a
    /// `path` that gives no model.
    pub fn world(&self, input: Input<impl Read>) -> Result<WorldFile, Error> {
        let origins = Origins { rebasing: self.rebasing.unwrap_or(Rebasing::Auto), is_one: false };
        self.read(input, |input| scene::read(input, &self.resolver, origins, self.splits_objects))
    }

    /// Reads the same as one f32 scene, as embedding and a [`Service`](crate::Service) take.
    ///
    /// # Errors
    /// As [`world`](Self::world).
    pub fn scene(&self, input: Input<impl Read>) -> Result<SceneFile, Error> {
        let origins = Origins { rebasing: self.rebasing.unwrap_or(Rebasing::Off), is_one: true };
        self.read(input, |input| scene::read(input, &self.resolver, origins, self.splits_objects))
            .map(SceneFile)
    }

    /// A world with an edit made, from JSON: `{"add": [shape], "shapes": [{"id": 0, ...}], "remove": [id]}`.
    ///
    /// The shapes have the keys of a scene file, and one in `shapes` keeps what it leaves out. The three
    /// lists apply in that order. New shapes get the ids from `world`'s [next](World::next_id) on.
    ///
    /// ```
    /// use planecast::World;
    /// use planecast::io::{Input, Reader};
    ///
    /// let edit = r#"{"add": [{"type": "sphere", "radius": 1}], "shapes": [{"id": 0, "radius": 2}]}"#;
    /// let world = Reader::new().edit(&World::new(), Input::new("edit", edit.as_bytes()))?;
    /// assert_eq!(world.bounds(), Some([[-2.0; 3], [2.0; 3]]));
    /// # Ok::<(), planecast::io::Error>(())
    /// ```
    ///
    /// # Errors
    /// As [`world`](Self::world), and for an id that names no shape. The limits are for what it adds.
    pub fn edit(&self, world: &World, input: Input<impl Read>) -> Result<WorldFile, Error> {
        self.read(input, |input| scene::edit(input, &self.resolver, world))
    }

    /// Reads a camera from JSON: Unity's settings, or a renderer's matrices.
    ///
    /// # Errors
    /// If it cannot be read, is damaged, or has a value that a camera refuses.
    pub fn world_camera(&self, input: Input<impl Read>) -> Result<WorldCamera, Error> {
        self.read(input, camera::read)
    }

    /// Reads the same for a scene.
    ///
    /// # Errors
    /// As [`world_camera`](Self::world_camera).
    pub fn camera(&self, input: Input<impl Read>) -> Result<Camera, Error> {
        let (origin, name) = (self.origin_for(&input)?, input.name.clone());
        self.world_camera(input)?.at(origin).map_err(|error| Error::new(&name, error.to_string()))
    }

    /// Opens a table whose rows are of this `kind`, in a world's own coordinates.
    ///
    /// Given the `world` that they are for, it reads every [`FilterColumn`] that the table names. The
    /// table must then have the listed ones, which come last and in that order if it has no names.
    ///
    /// # Errors
    /// If its beginning cannot be read, does not show those columns, or names one that would be
    /// wrong to skip.
    pub fn world_rays<R: Read>(
        &self,
        input: Input<R>,
        kind: RowKind,
        world: Option<(&World, &[FilterColumn])>,
    ) -> Result<RayTable<R>, Error> {
        self.read(input, |input| RayTable::open(input, kind, world))
    }

    /// Reads a whole table `dx,dy,dz`, which may also have a `weight`. A fan that is not `summed` drops
    /// that, so it need not refuse a column that may be meant as one, such as `hours`.
    ///
    /// # Errors
    /// As [`world_rays`](Self::world_rays), and for a damaged row or too many.
    pub fn directions(
        &self,
        input: Input<impl Read>,
        summed: bool,
    ) -> Result<WorldDirections, Error> {
        self.read(input, |input| table::read_directions(input, summed))
    }

    /// Opens a table `nx,ny,nz,d` in f64, for a [`PlaneCast`](crate::PlaneCast).
    ///
    /// # Errors
    /// As [`world_rays`](Self::world_rays).
    pub fn world_planes<R: Read>(&self, input: Input<R>) -> Result<Table<[f64; 4], R>, Error> {
        self.read(input, |input| Table::open(input, table::WORLD_PLANES, Origin::ZERO))
    }

    /// Opens a table `ox,oy,oz,dx,dy,dz` for a scene. Directions are normalised.
    ///
    /// # Errors
    /// As [`world_rays`](Self::world_rays).
    pub fn rays<R: Read>(&self, input: Input<R>) -> Result<Table<Ray, R>, Error> {
        let origin = self.origin_for(&input)?;
        self.read(input, |input| Table::open(input, table::RAYS, origin))
    }

    /// Opens a table `nx,ny,nz,d`. Planes are used as given, as by [`Plane::from_raw`].
    ///
    /// # Errors
    /// As [`world_rays`](Self::world_rays).
    pub fn planes<R: Read>(&self, input: Input<R>) -> Result<Table<Plane, R>, Error> {
        let origin = self.origin_for(&input)?;
        self.read(input, |input| Table::open(input, table::PLANES, origin))
    }

    /// Opens a table `x,y` of screen points, for [`Rays::points`](crate::Rays::points).
    ///
    /// # Errors
    /// As [`world_rays`](Self::world_rays).
    pub fn screen_points<R: Read>(&self, input: Input<R>) -> Result<Table<[f32; 2], R>, Error> {
        self.read(input, |input| Table::open(input, table::POINTS, Origin::ZERO))
    }

    /// Runs `read` within the quota. What a cancelled read ends in may have been reworded on its way
    /// up, so its kind is settled here.
    fn read<R, T>(
        &self,
        input: Input<R>,
        read: impl FnOnce(Input<R>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let name = input.name.clone();
        read(input.within(&self.quota)).map_err(|error| match self.quota.cancel.is_cancelled() {
            true => Error::new(&name, Cancelled),
            false => error,
        })
    }

    fn origin_for<R>(&self, input: &Input<R>) -> Result<Origin, Error> {
        let problem =
            "only a scene can choose an origin; call `with_origin(scene_file.origin())` first";
        self.rebasing
            .unwrap_or(Rebasing::Off)
            .origin()
            .ok_or_else(|| Error::new(&input.name, problem))
    }
}
