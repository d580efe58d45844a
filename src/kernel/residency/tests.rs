use bytemuck::{cast_slice, pod_read_unaligned};
use fastrand::Rng;

use super::*;
use crate::bench::closed_mesh;
use crate::{Mesh, Plane, Rect, Scene, ShapeId, Transform};

/// Buffers in plain memory.
struct Device {
    residency: Residency,
    buffers: [Vec<u8>; 2],
    limit: u64,
}

impl Device {
    fn new(limit: u64) -> Self {
        Self { residency: Residency::for_many_scenes(), buffers: Default::default(), limit }
    }

    /// Returns the bytes that were sent, once it has found all of the scene in its place.
    fn upload(&mut self, scene: &Scene) -> usize {
        let (store, mut sent) = (scene.store(), 0);
        let Upload { starts_afresh, writes } = self.residency.update(store, self.limit).unwrap();
        for (buffer, bytes) in SceneBuffer::ALL.into_iter().zip(&mut self.buffers) {
            bytes.truncate(if starts_afresh { 0 } else { usize::MAX });
            bytes.resize(self.residency.size(buffer) as usize, 0xa5);
        }
        for (buffer, writes) in writes {
            for (offset, bytes) in writes {
                self.buffers[buffer as usize][offset as usize..][..bytes.len()]
                    .copy_from_slice(&bytes);
                sent += bytes.len();
            }
        }
        let at = |buffer: usize, quad: u32| &self.buffers[buffer][16 * quad as usize..];
        let offsets = self.residency.offsets();
        assert!(at(0, offsets.nodes).starts_with(cast_slice(&store.tree().nodes)));
        assert!(at(0, offsets.planes).starts_with(cast_slice(&store.planes)));
        for (slot, record) in (0..).zip(store.records.iter()) {
            let (held, record) = (at(1, offsets.shapes + 7 * slot), bytemuck::bytes_of(record));
            assert!(held.starts_with(&record[..48]) && held[56..].starts_with(&record[56..]));
            if let Some(mesh) = &store.slots[slot as usize].mesh {
                let [nodes, packs]: [u32; 2] = pod_read_unaligned(&held[48..56]);
                assert!(at(0, nodes).starts_with(cast_slice(&mesh.listed().tree.nodes)));
                assert!(at(1, packs).starts_with(cast_slice(&mesh.listed().tree.packs)));
            }
        }
        sent
    }

    fn size(&self) -> usize {
        self.buffers.iter().map(Vec::len).sum()
    }
}

fn ball(triangles: usize) -> Mesh {
    let (vertices, triangles) = closed_mesh(triangles);
    Mesh::new(vertices, triangles).unwrap()
}

fn scene_with(mesh: &Mesh) -> Scene {
    let mut scene = Scene::new();
    scene.add(mesh.placed(Transform::IDENTITY)).unwrap();
    scene
}

#[test]
fn many_scenes_in_turn_stay_resident_and_hold_their_mesh_once() {
    let (mesh, mut device) = (ball(5000), Device::new(1 << 27));
    let template = scene_with(&mesh);
    let fork = |z: u8| {
        let mut fork = template.clone();
        fork.set_transform(ShapeId::new(0), Transform::at([0.0, 0.0, z.into()])).unwrap();
        fork
    };
    let scenes: Vec<Scene> = (0..20).map(|_| scene_with(&mesh)).chain((0..20).map(fork)).collect();
    let rounds = [(); 3].map(|()| scenes.iter().map(|scene| device.upload(scene)).sum::<usize>());
    assert!(rounds[0] < mesh.device_bytes() + 40 * 240 + 1 && rounds[2] == 0, "{rounds:?}");
    assert!(device.size() < 3 * mesh.device_bytes() / 2);
}

#[test]
fn rooms_from_one_template_each_follow_their_own_copy_through_snapshots() {
    let (template, mut device) = (scene_with(&ball(100)), Device::new(1 << 27));
    let mut rooms = [template.clone(), template.clone()];
    rooms.iter_mut().for_each(|room| _ = room.add(ball(2000).placed(Transform::IDENTITY)).unwrap());
    let mut tick = |tick: u8| {
        let snapshots = rooms.clone();
        for room in &mut rooms {
            room.set_transform(ShapeId::new(0), Transform::at([tick.into(); 3])).unwrap();
        }
        snapshots.iter().map(|snapshot| device.upload(snapshot)).sum::<usize>()
    };
    assert!(tick(0) > 200_000 && (1..30).all(|it| tick(it) < 1000));
}

#[test]
fn the_scene_unused_for_longest_makes_way() {
    let scenes = [(); 4].map(|()| scene_with(&ball(1000)));
    let mut device = Device::new(7 * scene_bytes(scenes[0].store(), u64::MAX >> 1).unwrap()[1] / 2);
    let is_sent = [0, 1, 2, 0, 3, 0, 2, 1].map(|index| u8::from(device.upload(&scenes[index]) > 0));
    assert_eq!(is_sent, [1, 1, 1, 0, 1, 0, 0, 1]);
}

#[test]
fn gaps_are_filled_and_scenes_that_are_gone_take_no_room() {
    let (mut scene, mut device) = (scene_with(&ball(4000)), Device::new(1 << 27));
    let ids = [(); 3].map(|()| scene.add(ball(500).placed(Transform::IDENTITY)).unwrap());
    device.upload(&scene);
    let first_size = device.size();
    for id in ids.into_iter().cycle().take(60) {
        let mesh = ball(500);
        scene.replace(id, mesh.placed(Transform::IDENTITY)).unwrap();
        assert!(device.upload(&scene) < mesh.device_bytes() + 1000);
        device.upload(&scene_with(&ball(100)));
    }
    assert!(device.size() < 3 * first_size / 2);
}

#[test]
fn a_deformed_mesh_sends_only_what_moved() {
    let (mesh, mut device) = (ball(20_000), Device::new(1 << 27));
    let (mut scene, mut vertices) = (scene_with(&mesh), mesh.vertices().to_vec());
    // Its twins differ from it everywhere, so to take one of their places would cost much more.
    let mut twins = [2.0, 3.0, 4.0].map(|size| {
        let grown = Vec::from_iter(vertices.iter().map(|vertex| vertex.map(|it| size * it)));
        (
            scene
                .add(mesh.with_vertices(grown.clone()).unwrap().placed(Transform::IDENTITY))
                .unwrap(),
            grown,
        )
    });
    device.upload(&scene);
    let first_size = device.size();
    for tick in 0..10 {
        let twins = twins.iter_mut().map(|(id, vertices)| (*id, vertices));
        for (id, vertices) in twins.chain([(ShapeId::new(0), &mut vertices)]) {
            vertices[900 * tick + 500][0] += 0.01;
            scene.set_vertices(id, vertices.iter().copied()).unwrap();
        }
        // The device misses some of the steps.
        if tick % 3 == 0 {
            assert!((1..4 * mesh.device_bytes() / 10).contains(&device.upload(&scene)));
        }
    }
    assert_eq!(device.size(), first_size);
}

#[test]
fn a_small_device_follows_any_edits_to_any_of_several_clones() {
    let (mut random, mut device) = (Rng::with_seed(1), Device::new(1 << 14));
    let (meshes, mut scenes) = ([20, 60, 100, 140].map(ball), vec![Scene::new(); 5]);
    for _ in 0..4000 {
        let (other, at) = (scenes[random.usize(..5)].clone(), Transform::at([random.f32(); 3]));
        let scene = &mut scenes[random.usize(..5)];
        let id = random.choice(scene.iter()).map(|(id, _)| id);
        let before = scene.clone();
        match (random.u8(..12), id) {
            (0, _) => *scene = other,
            (1..5, Some(id)) => drop(scene.remove(id).unwrap()),
            (5..7, Some(id)) => {
                if let crate::Geometry::Mesh(mesh, _) = before.get(id).unwrap().geometry() {
                    let (mut vertices, moved) = (mesh.vertices().to_vec(), mesh.vertices().len());
                    vertices[random.usize(..moved)][1] += 0.01;
                    scene.set_vertices(id, vertices).unwrap();
                }
            }
            (7, _) => drop(scene.add(Plane::from_raw([1.0; 3], random.f32())).unwrap()),
            (8, _) => drop(scene.add(Rect::new([1.0; 2]).with_transform(at)).unwrap()),
            _ => drop(scene.add(meshes[random.usize(..4)].placed(at)).unwrap()),
        }
        if scene_bytes(scene.store(), device.limit).is_err() {
            *scene = before;
        }
        device.upload(&scenes[random.usize(..5)]);
    }
}
