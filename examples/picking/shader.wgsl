// `planecast::wgsl::SOURCE` goes in front of this.

struct Frame {
    clip_from_world: mat4x4f,
    cursor: vec2f,
    ray: PcPackedRay,
}

@group(0) @binding(0) var<storage> frame: Frame;
// Written by this frame's pick, earlier in the same encoder.
@group(0) @binding(1) var<storage> hit: PcHit;

const GROUND: u32 = 0u;
const TO_SUN: vec3f = vec3f(-0.45, 0.77, 0.45);
const HAZE: vec3f = vec3f(0.012, 0.016, 0.03);

struct Surface {
    @builtin(position) pixel: vec4f,
    @location(0) position: vec3f,
    @location(1) colour: vec3f,
    @location(2) @interpolate(flat) shape: u32,
}

// Instance 1 is the scene again, pressed flat on the ground as its shadow.
@vertex
fn place(
    @builtin(instance_index) instance: u32,
    @location(0) position: vec3f,
    @location(1) colour: vec3f,
    @location(2) shape: u32,
) -> Surface {
    var surface = Surface(vec4f(), position, colour, shape);
    if instance == 1u && shape != GROUND {
        let on_ground = position - TO_SUN * ((position.y - 0.004) / TO_SUN.y);
        surface = Surface(vec4f(), on_ground, vec3f(0.035, 0.042, 0.07), GROUND);
    }
    surface.pixel = frame.clip_from_world * vec4f(surface.position, 1.0);
    return surface;
}

@fragment
fn shade(surface: Surface) -> @location(0) vec4f {
    let p = surface.position;
    let normal = normalize(cross(dpdy(p), dpdx(p)));
    let to_line = abs(fract(p.xz + 0.5) - 0.5) / fwidth(p.xz);
    var colour = surface.colour * (0.25 + 0.9 * max(dot(normal, TO_SUN), 0.0));
    if surface.shape == GROUND {
        colour *= 1.0 + 0.6 * saturate(1.0 - min(to_line.x, to_line.y));
        colour = mix(colour, HAZE, smoothstep(2.0, 14.0, length(p.xz - vec2f(0.0, 1.0))));
    }

    // The shape under the cursor glows, with a ring around the point that was hit.
    if pc_is_hit(hit) && hit.shape == surface.shape {
        let reach = distance(p, pc_point_at(pc_unpack_ray(frame.ray), hit.t));
        colour *= select(1.35, 1.0, hit.shape == GROUND);
        colour = mix(vec3f(1.0), colour, smoothstep(0.01, 0.025, abs(reach - 0.22)));
    }

    let outside = outside_arrow(surface.pixel.xy - frame.cursor);
    return vec4f(mix(vec3f(saturate(-0.5 - outside)), colour, saturate(outside)), 1.0);
}

// Pixels from the edge of a pointer whose tip is at the origin.
fn outside_arrow(p: vec2f) -> f32 {
    let sides = max(-p.x, 0.707 * (p.x - p.y));
    return max(sides, min(0.707 * (p.x + p.y) - 21.0, p.y - 21.0));
}
