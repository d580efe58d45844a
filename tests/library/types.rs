//! What a program can lean on without naming it: layouts, and traits that come by themselves.

use std::fmt::Debug;

use planecast::*;

#[test]
fn buffers_keep_their_layouts() {
    let ray = Ray::from_raw([1.0, 2.0, 3.0], [4.0, 5.0, 6.0]);
    assert_eq!(bytemuck::cast::<_, [f32; 6]>(ray), [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
    let plane = Plane::from_raw([1.0, 2.0, 3.0], 4.0);
    assert_eq!(bytemuck::cast::<_, [f32; 4]>(plane), [1.0, 2.0, 3.0, 4.0]);

    let words: [u32; 7] = bytemuck::cast(Hit::new(ShapeId::new(7), 8, 1.5, [0.25, 0.5], true));
    assert_eq!(words[..6], [1.5f32.to_bits(), 7, 8, 0.25f32.to_bits(), 0.5f32.to_bits(), 0]);

    let filter =
        RayFilter::new().with_t_min(1.0).with_t_max(2.0).with_mask(3).with_ignore(ShapeId::new(4));
    assert_eq!(bytemuck::cast::<_, [u32; 4]>(filter), [1f32.to_bits(), 2f32.to_bits(), 3, 4]);
    assert_eq!(
        (filter.t_min(), filter.t_max(), filter.mask(), filter.ignore()),
        (1.0, 2.0, 3, Some(ShapeId::new(4)))
    );
    assert_eq!(bytemuck::cast::<_, [u32; 2]>(Sum::new(7, 0.5)), [7, 0.5f32.to_bits()]);
    assert_eq!(size_of::<FanOrigin>(), 48);
}

// A failure here is a compile error.
const _: () = {
    const fn shared<T: Send + Sync + Debug>() {}
    const fn cloned<T: Send + Sync + Debug + Clone>() {}
    const fn copied<T: Send + Sync + Debug + Copy>() {}
    const fn compared<T: Send + Sync + Debug + Copy + PartialEq>() {}

    compared::<(Ray, Plane, Rect, Transform, Camera, Depth, Hit, ShapeId)>();
    compared::<(Query, Sort, Backend, Check, Precision, Counters, bench::Path, bench::Clock)>();
    copied::<(Rays<'_>, Planes<'_>, UnityCamera, MatrixCamera, bench::Work<'_>)>();
    cloned::<(Scene, Shape, Geometry, Mesh, HitLists, HitListsIter<'_>, OwnedRays, OwnedPlanes)>();
    cloned::<(Caster, CasterBuilder, Cast<Vec<f32>>, Run, Fallback, Adapter, Error)>();
    cloned::<(Service, ServiceBuilder, Request<HitLists>)>();
    cloned::<(verify::Report, verify::WrongRay, verify::Reference)>();
    cloned::<(bench::Row, bench::Sweep, bench::Latencies, bench::ServiceTimes, bench::Workload)>();
    shared::<(Response<HitLists>, bench::Bench)>();
    compared::<(Collider, FanOrigin, Origin, RayFilter, Sum)>();
    cloned::<FanDirections>();
    #[cfg(feature = "io")]
    {
        use std::fs::File;
        shared::<(io::Error, io::Input<File>, io::Table<Ray, File>)>();
        cloned::<(io::Reader<'_>, io::Model, io::SceneFile, io::Warning, io::ErrorKind)>();
    }
    #[cfg(feature = "wgpu-30")]
    shared::<(wgpu30::Raycaster, wgpu30::DeviceScene, wgpu30::Readback<Hit>)>();
    #[cfg(feature = "wgpu-31")]
    shared::<(wgpu31::Raycaster, wgpu31::DeviceScene, wgpu31::Readback<Hit>)>();
};
