//! The layouts and intersection functions as WGSL text, for a host's own shaders.
//!
//! It needs no feature and no wgpu. Put [`SOURCE`] in front of your shader:
//!
//! ```
//! let shader = planecast::wgsl::SOURCE.to_owned()
//!     + "@group(0) @binding(0) var<storage> picked: PcHit;
//!
//!        fn is_picked(shape: u32) -> bool {
//!            return pc_is_hit(picked) && picked.shape == shape;
//!        }";
//! # naga::front::wgsl::parse_str(&shader).unwrap();
//! ```
//!
//! The text declares no binding, entry point or override, and works in any stage. Every name in it
//! starts with `pc_`, `Pc` or `PC_`, and those prefixes are reserved. The names below are stable;
//! the others may change in any release.
//!
//! | Type | Fields | In a buffer |
//! |---|---|---|
//! | `PcRay` | `origin`, `direction`: `vec3f` | |
//! | `PcPackedRay` | `origin`, `direction`: `array<f32, 3>` | [`Ray`](crate::Ray), 24 bytes |
//! | `PcPlane` | `normal: vec3f`, `distance: f32` | [`Plane`](crate::Plane), 16 bytes |
//! | `PcHit` | `t: f32`, `shape: u32`, `primitive: u32`, `u: f32`, `v: f32`, `order: i32`, `flags: u32` | [`Hit`](crate::Hit), 28 bytes |
//! | `PcCrossing` | `found: bool`, and if so `front: bool`, `t: f32`, `uv: vec2f` | |
//! | `PcRect` | private: make one with `pc_rect` | |
//!
//! | Name | Gives |
//! |---|---|
//! | `pc_unpack_ray(packed)`, `pc_pack_ray(ray)` | a ray in its other form |
//! | `pc_point_at(ray, t)` | the point at `t` |
//! | `pc_is_valid(ray)` | whether it is finite and has a direction, as the functions below need |
//! | `pc_plane_enter(ray, plane)` | Unity's `enter`: above 0 for a hit, 0 if parallel, negative if behind |
//! | `pc_plane_crossing(ray, plane)` | a `PcCrossing` at t > 0 |
//! | `pc_rect(origin, x_axis, y_axis, low, high)` | the points `origin + u * x_axis + v * y_axis` with (u, v) in [`low`, `high`). The axes are perpendicular and of any length, like a model matrix's columns. The front faces along `cross(y_axis, x_axis)` |
//! | `pc_rect_crossing(ray, rect)` | a `PcCrossing` at t ≥ 0, with that (u, v) |
//! | `pc_triangle_crossing(ray, a, b, c)` | a watertight `PcCrossing` at t ≥ 0, with the weights of `b` and `c`. The front is counter-clockwise |
//! | `pc_is_hit(hit)`, `pc_is_front(hit)`, `pc_is_unfinished(hit)` | what the methods of [`Hit`](crate::Hit) give |
//! | `pc_miss()` | [`Hit::MISS`](crate::Hit::MISS) |
//! | `PC_COUNT_UNFINISHED` | the count that `any` and `all` write for a ray that the device gave up on |

/// The WGSL text. The [module's page](self) lists what it declares.
pub const SOURCE: &str = concat!(
    include_str!("../shaders/arithmetic.wgsl"),
    include_str!("../shaders/ray.wgsl"),
    include_str!("../shaders/exact.wgsl"),
    include_str!("../shaders/plane.wgsl"),
    include_str!("../shaders/rect.wgsl"),
    include_str!("../shaders/triangle.wgsl"),
    include_str!("../shaders/hit.wgsl"),
    include_str!("../shaders/host.wgsl"),
);

#[cfg(test)]
mod tests {
    use naga::valid::{Capabilities, ValidationFlags, Validator};

    use super::SOURCE;

    fn parse() -> naga::Module {
        naga::front::wgsl::parse_str(SOURCE)
            .unwrap_or_else(|e| panic!("{}", e.emit_to_string(SOURCE)))
    }

    fn names(module: &naga::Module) -> Vec<&str> {
        let functions = module.functions.iter().map(|(_, function)| &function.name);
        let constants = module.constants.iter().map(|(_, constant)| &constant.name);
        let types = module.types.iter().map(|(_, ty)| &ty.name);
        functions.chain(constants).chain(types).filter_map(Option::as_deref).collect()
    }

    #[test]
    fn it_takes_nothing_from_the_host_but_its_prefixes() {
        let module = parse();
        Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module).unwrap();
        assert!(module.global_variables.is_empty() && module.overrides.is_empty());
        assert!(module.entry_points.is_empty());
        for name in names(&module) {
            assert!(["pc_", "Pc", "PC_"].iter().any(|prefix| name.starts_with(prefix)), "{name}");
        }
    }

    #[test]
    fn every_documented_name_is_declared() {
        let module = parse();
        let rows = include_str!("wgsl.rs").lines().filter(|line| line.starts_with("//! |"));
        let documented: Vec<&str> = rows
            .flat_map(|row| row.split(|c: char| !c.is_alphanumeric() && c != '_'))
            .filter(|word| word.to_lowercase().starts_with("pc"))
            .collect();
        assert!(documented.contains(&"pc_triangle_crossing"));
        for name in documented {
            assert!(names(&module).contains(&name), "{name}");
        }
    }
}
