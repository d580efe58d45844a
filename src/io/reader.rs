//! The way in to every format, and the settings that they share.

use std::io::Read;
use std::path::PathBuf;
use std::sync::Arc;

use super::input::Quota;
use super::resolver::Resolver;
use super::{Error, FilterColumn, Input, Model, SceneFile, Table, camera, model, scene, table};
use crate::{Camera, FanOrigin, Origin, Plane, Ray, RayFilter};

type Segment = [[f32; 3]; 2];

/// Reads any number of [`Input`]s with the same settings.
///
/// A new one opens no file: it refuses a scene that has a `path`, and a glTF model whose buffer is
/// another file.
/// [`with_folder`](Self::with_folder) and [`with_resolver`](Self::with_resolver) say what a `path`
/// stands for, and the later call wins.
#[derive(Clone, Debug, Default)]
pub struct Reader<'a> {
    resolver: Resolver<'a>,
    origin: Origin,
    has_auto_origin: bool,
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
        self.resolver = Resolver::Folder(folder.into());
        self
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

    /// Subtracts `origin` from every position before it is rounded to f32. By default nothing is
    /// subtracted. Of this and [`with_auto_origin`](Self::with_auto_origin), the later call wins.
    #[must_use]
    pub fn with_origin(mut self, origin: Origin) -> Self {
        (self.origin, self.has_auto_origin) = (origin, false);
        self
    }

    /// Has each scene take [`Origin::near`] its bounds, which is zero unless it lies far away.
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
    pub fn with_auto_origin(mut self) -> Self {
        (self.origin, self.has_auto_origin) = (Origin::ZERO, true);
        self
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
    /// A model may have three times as many vertices.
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

    /// Reads a model whose name ends in .gltf, .glb, .ply, .obj or .stl, merges it into one mesh,
    /// and builds its BVH.
    ///
    /// # Errors
    /// If it has another name, cannot be read, is damaged or is past a limit.
    pub fn model(&self, input: Input<impl Read>) -> Result<Model, Error> {
        let origin = self.origin_for(&input)?;
        let contents = model::read(input.within(self.quota), self.resolver.folder(), false)?;
        Model::new(contents, origin, self.quota)
    }

    /// Reads a scene from JSON or, if the input is named as a model is, from that model.
    ///
    /// # Errors
    /// If it cannot be read, is damaged or past a limit, has a shape that a scene refuses, or has a
    /// `path` that gives no model.
    pub fn scene(&self, input: Input<impl Read>) -> Result<SceneFile, Error> {
        let origin = (!self.has_auto_origin).then_some(self.origin);
        scene::read(input.within(self.quota), &self.resolver, origin, self.splits_objects)
    }

    /// Reads a camera from JSON: Unity's settings, or a renderer's matrices.
    ///
    /// # Errors
    /// If it cannot be read, is damaged, or has a value that a camera refuses.
    pub fn camera(&self, input: Input<impl Read>) -> Result<Camera, Error> {
        let origin = self.origin_for(&input)?;
        camera::read(input, origin)
    }

    /// Opens a table `ox,oy,oz,dx,dy,dz`. Directions are normalised, as by [`Ray::new`].
    ///
    /// # Errors
    /// If its beginning cannot be read, does not show those columns, or names one that would be
    /// wrong to skip, such as a [`FilterColumn`].
    pub fn rays<R: Read>(&self, input: Input<R>) -> Result<Table<Ray, R>, Error> {
        let origin = self.origin_for(&input)?;
        Table::open(input, table::RAYS, origin)
    }

    /// Opens a table `ax,ay,az,bx,by,bz`, for [`Rays::segments`](crate::Rays::segments).
    ///
    /// # Errors
    /// As [`rays`](Self::rays).
    pub fn segments<R: Read>(&self, input: Input<R>) -> Result<Table<Segment, R>, Error> {
        let origin = self.origin_for(&input)?;
        Table::open(input, table::SEGMENTS, origin)
    }

    /// Opens a table of rays with every [`FilterColumn`] that it names. It must have `columns`,
    /// which in a table without names come last and in this order.
    ///
    /// # Errors
    /// As [`rays`](Self::rays).
    pub fn filtered_rays<R: Read>(
        &self,
        input: Input<R>,
        columns: &[FilterColumn],
    ) -> Result<Table<(Ray, RayFilter), R>, Error> {
        let origin = self.origin_for(&input)?;
        Table::open(input, table::filtered_rays(columns), origin)
    }

    /// As [`filtered_rays`](Self::filtered_rays), for segments.
    ///
    /// # Errors
    /// As [`rays`](Self::rays).
    pub fn filtered_segments<R: Read>(
        &self,
        input: Input<R>,
        columns: &[FilterColumn],
    ) -> Result<Table<(Segment, RayFilter), R>, Error> {
        let origin = self.origin_for(&input)?;
        Table::open(input, table::filtered_segments(columns), origin)
    }

    /// Opens a table `ox,oy,oz`, which may also have a rotation `qx,qy,qz,qw` or a normal
    /// `nx,ny,nz`. Without names, its width tells which. The first three may be named `x,y,z`.
    ///
    /// # Errors
    /// As [`rays`](Self::rays).
    pub fn fan_origins<R: Read>(&self, input: Input<R>) -> Result<Table<FanOrigin, R>, Error> {
        let origin = self.origin_for(&input)?;
        Table::open(input, table::FAN_ORIGINS, origin)
    }

    /// As [`filtered_rays`](Self::filtered_rays), for a fan's origins.
    ///
    /// # Errors
    /// As [`rays`](Self::rays).
    pub fn filtered_fan_origins<R: Read>(
        &self,
        input: Input<R>,
        columns: &[FilterColumn],
    ) -> Result<Table<(FanOrigin, RayFilter), R>, Error> {
        let origin = self.origin_for(&input)?;
        Table::open(input, table::filtered_fan_origins(columns), origin)
    }

    /// Opens a table `dx,dy,dz`, which may also have a `weight`, for
    /// [`FanDirections::weighted`](crate::FanDirections::weighted).
    ///
    /// # Errors
    /// As [`rays`](Self::rays).
    pub fn fan_directions<R: Read>(
        &self,
        input: Input<R>,
    ) -> Result<Table<([f32; 3], f32), R>, Error> {
        Table::open(input, table::FAN_DIRECTIONS, self.origin)
    }

    /// Opens the same table for a fan that is not summed. It drops any weight, so it need not
    /// refuse a column that may be meant as one, such as `hours`.
    ///
    /// # Errors
    /// As [`rays`](Self::rays).
    pub fn unweighted_directions<R: Read>(
        &self,
        input: Input<R>,
    ) -> Result<Table<[f32; 3], R>, Error> {
        Table::open(input, table::UNWEIGHTED_DIRECTIONS, self.origin)
    }

    /// Opens a table `x,y,z` of places in the world, for [`Rays::probes`](crate::Rays::probes).
    ///
    /// # Errors
    /// As [`rays`](Self::rays).
    pub fn positions<R: Read>(&self, input: Input<R>) -> Result<Table<[f32; 3], R>, Error> {
        let origin = self.origin_for(&input)?;
        Table::open(input, table::POSITIONS, origin)
    }

    /// As [`filtered_rays`](Self::filtered_rays), for positions, which may have a `mask` and an
    /// `ignore` but no range.
    ///
    /// # Errors
    /// As [`rays`](Self::rays).
    pub fn filtered_positions<R: Read>(
        &self,
        input: Input<R>,
        columns: &[FilterColumn],
    ) -> Result<Table<([f32; 3], RayFilter), R>, Error> {
        let origin = self.origin_for(&input)?;
        Table::open(input, table::filtered_positions(columns), origin)
    }

    /// Opens a table `nx,ny,nz,d`. Planes are used as given, as by [`Plane::from_raw`].
    ///
    /// # Errors
    /// As [`rays`](Self::rays).
    pub fn planes<R: Read>(&self, input: Input<R>) -> Result<Table<Plane, R>, Error> {
        let origin = self.origin_for(&input)?;
        Table::open(input, table::PLANES, origin)
    }

    /// Opens a table `x,y` of screen points, for [`Rays::points`](crate::Rays::points).
    ///
    /// # Errors
    /// As [`rays`](Self::rays).
    pub fn screen_points<R: Read>(&self, input: Input<R>) -> Result<Table<[f32; 2], R>, Error> {
        Table::open(input, table::POINTS, self.origin)
    }

    fn origin_for<R>(&self, input: &Input<R>) -> Result<Origin, Error> {
        let problem =
            "only a scene can choose an origin; call `with_origin(scene_file.origin())` first";
        if self.has_auto_origin { Err(Error::new(&input.name, problem)) } else { Ok(self.origin) }
    }
}
