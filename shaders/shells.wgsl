// What each triangle is to its shell. Twin of src/scene/mesh/shells/mod.rs.

// Four bits for each lane of each pack, by the pack's place in `primitives`: its triangle's role times
// two, plus one if it is flipped. src/kernel/shells.rs lays them out.
@group(0) @binding(7) var<storage> parts: array<u32>;

const SOLID: u32 = 1u;
const CAVITY: u32 = 2u;
const OPEN: u32 = 3u;

fn part_of(pack: u32, lane: u32) -> u32 {
    if in_field() {
        return 2u * OPEN;
    }
    let place = pack / PACK_QUADS * 4u + lane;
    return (parts[place / 8u] >> (place % 8u * 4u)) & 7u;
}
