//! The checks of scene queries.

use std::fmt;

use super::model::Model;
use super::report::Report;
use super::sample::Sample;
use super::trial::Trial;
use crate::geometry::Rays;
use crate::scene::{Hit, HitLists, Query, Scene, Sum};

/// Checks each ray's nearest hit. To check many batches in one scene, keep a [`Reference`].
pub fn nearest<'a>(
    scene: &Scene,
    query: &Query,
    rays: impl Into<Rays<'a>>,
    hits: &[Hit],
) -> Report {
    Reference::new(scene).nearest(query, rays, hits)
}

/// Checks whether each ray hits anything. To check many batches in one scene, keep a [`Reference`].
pub fn any<'a>(scene: &Scene, query: &Query, rays: impl Into<Rays<'a>>, hits: &[bool]) -> Report {
    Reference::new(scene).any(query, rays, hits)
}

/// Checks each ray's list of hits. To check many batches in one scene, keep a [`Reference`].
pub fn all<'a>(
    scene: &Scene,
    query: &Query,
    rays: impl Into<Rays<'a>>,
    lists: &HitLists,
) -> Report {
    Reference::new(scene).all(query, rays, lists)
}

/// A snapshot of a scene in f64, with trees of its own, that judges the results of queries.
///
/// For each ray, every shape is a certain hit, a possible hit or a certain miss. A result is wrong
/// if it names a certain miss, lies outside its error bound, skips a certain hit, repeats a hit or
/// is out of order. A ray that slips between two triangles of a mesh, or counts both, is wrong too,
/// and so are one that slips between shapes that abut, one that hits the surface that it starts on,
/// and an unfinished one.
///
/// A bad query or a list of the wrong length gives a report that does not pass: see
/// [`Report::error`].
///
/// ```
/// use planecast::verify::Reference;
/// use planecast::{Hit, Query, Ray, Rect, Scene};
///
/// let mut scene = Scene::new();
/// let panel = scene.add(Rect::new([2.0, 2.0]))?;
/// let reference = Reference::new(&scene);
///
/// let rays = [Ray::new([0.5, 0.25, -3.0], [0.0, 0.0, 1.0])];
/// let from_my_kernel = [Hit::new(panel, 0, 3.0, [0.5, 0.25], true)];
/// assert!(reference.nearest(&Query::new(), &rays, &from_my_kernel).passed());
/// assert!(!reference.nearest(&Query::new(), &rays, &[Hit::MISS]).passed());
/// # Ok::<(), planecast::Error>(())
/// ```
#[derive(Clone)]
pub struct Reference {
    model: Model,
}

impl Reference {
    /// Builds the trees, once for each distinct mesh, on rayon's threads. Later edits to `scene`
    /// are not seen until [`Reference::update`].
    pub fn new(scene: &Scene) -> Self {
        Self { model: Model::default().updated(&scene.store().shapes) }
    }

    /// Becomes a snapshot of `scene`. It keeps the tree of each mesh that is still there, and after a
    /// few edits works only on the shapes that they changed.
    pub fn update(&mut self, scene: &Scene) {
        self.model = self.model.updated(&scene.store().shapes);
    }

    /// Checks each ray's first hit in the query's sort.
    pub fn nearest<'a>(&self, query: &Query, rays: impl Into<Rays<'a>>, hits: &[Hit]) -> Report {
        self.trial(query, Sample::all(rays)).nearest(hits.len(), |ray| (&hits[ray], None))
    }

    /// Checks each ray's first hit, and the normal that comes with it. That of a miss must be zeros.
    pub fn nearest_with_normals<'a>(
        &self,
        query: &Query,
        rays: impl Into<Rays<'a>>,
        results: &[(Hit, [f32; 3])],
    ) -> Report {
        let result_of = |ray: usize| (&results[ray].0, Some(&results[ray].1));
        self.trial(query, Sample::all(rays)).nearest(results.len(), result_of)
    }

    /// Checks whether each ray hits anything.
    pub fn any<'a>(&self, query: &Query, rays: impl Into<Rays<'a>>, hits: &[bool]) -> Report {
        self.trial(query, Sample::all(rays)).any(hits)
    }

    /// Checks each ray's list of hits: its members, its order, its length and its truncated flag.
    pub fn all<'a>(&self, query: &Query, rays: impl Into<Rays<'a>>, lists: &HitLists) -> Report {
        self.trial(query, Sample::all(rays)).all(lists, None)
    }

    /// Checks each ray's list, and a normal for each of [`HitLists::hits`].
    pub fn all_with_normals<'a>(
        &self,
        query: &Query,
        rays: impl Into<Rays<'a>>,
        lists: &HitLists,
        normals: &[[f32; 3]],
    ) -> Report {
        self.trial(query, Sample::all(rays)).all(lists, Some(normals))
    }

    /// Checks each ray's count of hits. Through a shared edge or vertex, a crossing counts once.
    pub fn count<'a>(&self, query: &Query, rays: impl Into<Rays<'a>>, counts: &[u32]) -> Report {
        self.trial(query, Sample::all(rays)).count(counts)
    }

    /// Checks whether each ray starts inside, by the rule of [`Caster::inside`](crate::Caster::inside).
    pub fn inside<'a>(&self, query: &Query, rays: impl Into<Rays<'a>>, inside: &[bool]) -> Report {
        self.trial(query, Sample::all(rays)).inside(inside)
    }

    /// Checks the sum of each origin of a fan. All the rays of a wrong sum count as wrong, and the
    /// first of them is described.
    pub fn sum<'a>(&self, query: &Query, fan: impl Into<Rays<'a>>, sums: &[Sum]) -> Report {
        self.trial(query, Sample::all(fan)).sum(sums)
    }

    pub(crate) fn trial<'a>(&'a self, query: &'a Query, sample: Sample<'a>) -> Trial<'a> {
        Trial { model: &self.model, query, sample, by_shells: false }
    }
}

impl fmt::Debug for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reference")
            .field("shapes", &self.model.shapes.len())
            .finish_non_exhaustive()
    }
}
