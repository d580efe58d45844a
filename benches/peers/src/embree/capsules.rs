//! Capsules that move, as Embree's round linear curves.
#![allow(unsafe_code)]

use std::ptr;

use planecast::Ray;

use super::ffi::{
    ALL_FEATURES, Arguments, BUFFER_INDEX, BUFFER_VERTEX, Candidates, Embree, FORMAT_FLOAT,
    FORMAT_UINT, Handle, INVALID_ID, PRIMITIVE_ROW, Packet, QUERY_INVOKE_FILTER, RayHit,
    SCENE_FILTER_IN_ARGUMENTS, SCENE_ROBUST, Scene,
};
use crate::error::Result;
use crate::trial::Found;

const GEOMETRY_ROUND_LINEAR_CURVE: u32 = 16;
const SCENE_DYNAMIC: u32 = 1;
const QUALITY_LOW: u32 = 0;
const QUALITY_REFIT: u32 = 3;

/// The two ends of a shaft, each followed by the radius.
type Ends = [[f32; 4]; 2];

pub struct Capsules<'a> {
    scene: Scene<'a>,
    len: usize,
}

impl Embree {
    /// They must be placed before they are cast at.
    pub fn capsules(&self, len: usize, is_robust: bool, refits: bool) -> Result<Capsules<'_>> {
        let (api, firsts) = (&self.api, Vec::from_iter((0..len as u32).map(|it| 2 * it)));
        let flags =
            SCENE_DYNAMIC | SCENE_FILTER_IN_ARGUMENTS | if is_robust { SCENE_ROBUST } else { 0 };
        // SAFETY: as in `Embree::scene`.
        let (handle, error) = unsafe {
            let geometry = (api.rtcNewGeometry)(self.device, GEOMETRY_ROUND_LINEAR_CURVE);
            self.fill(geometry, BUFFER_VERTEX, FORMAT_FLOAT + 3, &vec![[0_f32; 4]; 2 * len]);
            self.fill(geometry, BUFFER_INDEX, FORMAT_UINT, &firsts);
            (api.rtcSetGeometryBuildQuality)(
                geometry,
                if refits { QUALITY_REFIT } else { QUALITY_LOW },
            );
            let scene = (api.rtcNewScene)(self.device);
            (api.rtcSetSceneFlags)(scene, flags);
            (api.rtcSetSceneBuildQuality)(scene, QUALITY_LOW);
            (api.rtcAttachGeometry)(scene, geometry);
            (api.rtcReleaseGeometry)(geometry);
            (scene, (api.rtcGetDeviceError)(self.device))
        };
        let capsules = Capsules { scene: Scene { api, handle }, len };
        if error == 0 {
            Ok(capsules)
        } else {
            Err(format!("Embree cannot make curves: RTCError {error}").into())
        }
    }
}

impl Capsules<'_> {
    pub fn place(&mut self, capsules: impl Iterator<Item = Ends>) {
        let Scene { api, handle } = self.scene;
        // SAFETY: the scene keeps its one geometry alive, whose vertex buffer has room for `len`
        // capsules, and nothing reads that while this is borrowed.
        unsafe {
            let geometry: Handle = (api.rtcGetGeometry)(handle, 0);
            let buffer = (api.rtcGetGeometryBufferData)(geometry, BUFFER_VERTEX, 0).cast::<Ends>();
            (0..self.len).zip(capsules).for_each(|(index, ends)| buffer.add(index).write(ends));
            (api.rtcUpdateGeometryBuffer)(geometry, BUFFER_VERTEX, 0);
            (api.rtcCommitGeometry)(geometry);
            (api.rtcCommitScene)(handle);
        }
    }

    #[inline]
    pub fn nearest_past(&self, ray: &Ray, length: f32, ignored: u32) -> Found {
        let packet = Packet {
            range: [0.0, f32::INFINITY],
            origin: ray.origin().map(|it| [it]),
            direction: ray.direction().map(|it| [it]),
        };
        let (mut query, mut context) = (RayHit::new(&packet), [INVALID_ID, INVALID_ID, ignored]);
        query.far = [length];
        let mut arguments = Arguments {
            flags: QUERY_INVOKE_FILTER,
            features: ALL_FEATURES,
            context: (&raw mut context).cast(),
            filter: Some(pass_through),
            intersect: ptr::null(),
            min_width: 0.0,
        };
        // SAFETY: the context is what `pass_through` expects, and outlives the call.
        unsafe { self.scene.intersect(&mut query, &mut arguments) };
        let [index] = query.primitive;
        if index == INVALID_ID { Found::MISS } else { Found { t: query.far[0], index } }
    }
}

/// Rejects a hit on the capsule that the third word of the context names.
unsafe extern "C" fn pass_through(candidates: *const Candidates) {
    // SAFETY: Embree passes one lane, and the context of `nearest_past`.
    unsafe {
        let Candidates { valid, context, hits, .. } = *candidates;
        if *hits.add(PRIMITIVE_ROW) == *context.cast::<u32>().add(2) {
            valid.write(0);
        }
    }
}
