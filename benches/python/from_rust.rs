//! The Rust side of `peers.py`. For each line of its input it makes that cast, and prints the
//! seconds that it took and the number of hits.

use std::error::Error;
use std::path::Path;
use std::time::Instant;

use planecast::{
    Backend, Camera, Caster, Depth, FanDirections, FanOrigin, Hit, Mesh, Plane, Query, Ray, Rays,
    Scene, Transform, ask,
};

fn main() -> Result<(), Box<dyn Error>> {
    let folder = std::env::args().nth(1).ok_or("benches/python/peers.py runs this")?;
    let read = |name: &str| std::fs::read(Path::new(&folder).join(name));
    let vertices: Vec<[f32; 3]> = bytemuck::pod_collect_to_vec(&read("vertices")?);
    let rays: Vec<Ray> = bytemuck::pod_collect_to_vec(&read("rays")?);
    let mesh = Mesh::new(vertices, bytemuck::pod_collect_to_vec(&read("faces")?))?;
    let (mut scene, plane) = (Scene::new(), Plane::from_raw([0.0, 0.0, 1.0], 0.0));
    scene.add(mesh.placed(Transform::IDENTITY))?;
    let (caster, query) = (Caster::builder().backend(Backend::Cpu).build()?, Query::new());
    let floats = |name: &str| read(name).map(|it| bytemuck::pod_collect_to_vec::<_, f32>(&it));
    let (view, projection) =
        (floats("view")?[..].try_into()?, floats("projection")?[..].try_into()?);
    let viewport: [f32; 4] = floats("viewport")?[..].try_into()?;
    let camera = Camera::matrices(view, projection, Depth::Reversed, viewport).build()?;
    let sensors =
        Vec::from_iter(floats("sensors")?.as_chunks::<3>().0.iter().map(|&it| FanOrigin::at(it)));
    let sun = floats("sun")?.as_chunks().0.iter().map(|&[x, y, z]| [x, y, z, 1.0]).collect();
    let sun = FanDirections::from_raw(sun)?;
    let (pixels, fan) = (Rays::pixels(&camera)?, Rays::fan(&sensors, &sun)?);
    let mut kept = vec![Hit::MISS; rays.len()];

    for line in std::io::stdin().lines() {
        let (line, start) = (line?, Instant::now());
        match line.as_str() {
            "nearest" => report(start, &caster.nearest(&scene, &query, &rays)?, Hit::is_hit),
            "nearest_into" => {
                caster.cast_into(&scene, ask::Nearest(query), &rays, &mut kept)?;
                report(start, &kept, Hit::is_hit);
            }
            "any" => report(start, &caster.any(&scene, &query, &rays)?, |&hit| hit),
            "count" => report(start, &caster.count(&scene, &query, &rays)?, |&count| count > 0),
            "camera, nearest" => {
                report(start, &caster.nearest(&scene, &query, pixels)?, Hit::is_hit)
            }
            "camera, ranges" => {
                report(start, &caster.cast(&scene, ask::Ranges(query), pixels)?, |t| t.is_finite())
            }
            "fan, ranges" => {
                report(start, &caster.cast(&scene, ask::Ranges(query), fan)?, |t| t.is_finite())
            }
            "fan, summed" => {
                report(start, &caster.cast(&scene, ask::Sums(query), fan)?, |sum| sum.hits() > 0)
            }
            "cast_plane" => report(start, &caster.cast_plane(&plane, &rays)?, |&enter| enter > 0.0),
            _ => return Err(format!("there is no cast called {line:?}").into()),
        }
    }
    Ok(())
}

fn report<T>(start: Instant, answers: &[T], is_hit: impl Fn(&T) -> bool) {
    let seconds = start.elapsed().as_secs_f64();
    println!("{seconds} {}", answers.iter().filter(|it| is_hit(it)).count());
}
