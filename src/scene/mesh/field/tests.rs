use super::*;
use crate::geometry::Bounds;
use crate::scene::bvh::{LEAF, Nodes};

/// Of every awkward size, spaced every way, with holes and without.
fn fields() -> impl Iterator<Item = Field> {
    let mut random = fastrand::Rng::with_seed(1);
    let small = (2..12).flat_map(|rows| (2..12).map(move |columns| (rows, columns)));
    small.chain([(2, 300), (300, 2), (65, 129), (70, 37)]).map(move |(rows, columns)| {
        let holes = [0.0, 0.05, 0.5][random.usize(..3)];
        let mut height = || if random.f32() < holes { f32::NAN } else { random.f32() * 9.0 - 3.0 };
        let heights = (0..rows * columns).map(|_| height()).collect();
        let spacing = [(); 2].map(|()| [1.0, 0.3, -0.7][random.usize(..3)]);
        Field::new(heights, columns, spacing, crate::stop::Stop::NEVER).unwrap()
    })
}

/// Lists the triangles of a pack, and checks them against the boxes on the way there.
fn gather(field: &Field, pack: u32, boxes: &[Bounds], found: &mut Vec<u32>) {
    let pack = field.pack(pack);
    for (lane, index) in pack.indices.into_iter().enumerate() {
        let triangle = if index == TrianglePack::UNUSED { pack.indices[0] } else { index };
        assert_eq!(Some(pack.triangle(lane)), field.corners(triangle));
        assert!(boxes.iter().all(|it| it.contains(&pack.bounds_of(lane))));
        found.extend((index == triangle).then_some(index));
    }
}

fn walk(field: &Field, link: u32, boxes: &[Bounds], found: &mut Vec<u32>) {
    assert!(boxes.len() <= field.height());
    if link & LEAF != 0 {
        return gather(field, link & !LEAF, boxes, found);
    }
    for child in field.node(link).children() {
        walk(field, child.link, &[boxes, &[child.bounds]].concat(), found);
    }
}

#[test]
fn the_tree_holds_each_triangle_once() {
    for field in fields() {
        let mut found = Vec::new();
        walk(&field, field.root(), &[], &mut found);
        found.sort_unstable();
        let all = (0..field.triangle_count() as u32).filter(|&it| field.corners(it).is_some());
        assert_eq!(found, Vec::from_iter(all), "{:?}", field.layout);
        assert_eq!(field.is_empty(), found.is_empty());
    }
}

#[test]
fn every_triangle_faces_up() {
    for field in fields() {
        for [a, b, c] in (0..field.triangle_count() as u32).filter_map(|it| field.corners(it)) {
            assert!((b[0] - a[0]) * (c[1] - a[1]) > (b[1] - a[1]) * (c[0] - a[0]));
        }
    }
}
