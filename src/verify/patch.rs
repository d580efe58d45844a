//! Watertightness: what is certain of a group of triangles when no one of them is.
//!
//! Take the triangles joined by edges that pass too near the ray to call. If each such edge is
//! shared, the group's outline is clear of the ray, and rounding cannot change how often it winds
//! around it. That number is the front crossings less the back ones: 1 or −1 through a shared edge
//! or a closed fan, and 0 at a silhouette.

use super::candidate::Candidate;
use super::triangle::Sighting;
use crate::scene::mesh::Role;

/// A group of triangles whose outline is clear of the ray.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Patch {
    /// Front crossings less back ones.
    pub winding: i32,
    /// Whether neighbours agree on which side is the front. If not, only the parity is known.
    pub is_oriented: bool,
}

/// An edge near the ray, named by the bits of its ends, so that unindexed meshes join up too, and
/// by the role of its shell.
struct Seam {
    ends: ([[u32; 3]; 2], u8),
    /// 1 if the triangle runs along it from the first end to the second, or else −1.
    direction: i32,
    member: usize,
}

struct Member {
    candidate: usize,
    /// The next member on the way to the one that stands for the group.
    parent: usize,
    patch: Patch,
    is_closed: bool,
    number: Option<usize>,
}

/// Collects the uncertain triangles of one placed mesh, and joins them into patches.
#[derive(Default)]
pub struct Stitcher {
    seams: Vec<Seam>,
    members: Vec<Member>,
}

impl Stitcher {
    pub fn add(
        &mut self,
        candidate: usize,
        (corners, role): ([[f32; 3]; 3], Role),
        sighting: &Sighting,
    ) {
        let member = self.members.len();
        // Adding zero makes −0 and +0 one vertex, as they are to the arithmetic.
        let bits = corners.map(|corner| corner.map(|value| (value + 0.0).to_bits()));
        for i in (0..3).filter(|&i| sighting.near[i]) {
            let (from, to) = (bits[i], bits[(i + 1) % 3]);
            let (ends, direction) = if from < to { ([from, to], 1) } else { ([to, from], -1) };
            self.seams.push(Seam { ends: (ends, role as u8), direction, member });
        }
        let patch = Patch { winding: sighting.winding, is_oriented: true };
        self.members.push(Member {
            candidate,
            parent: member,
            patch,
            is_closed: true,
            number: None,
        });
    }

    /// Adds the closed patches to `patches`, marks their candidates, and starts afresh.
    pub fn finish(&mut self, candidates: &mut [Candidate], patches: &mut Vec<Patch>) {
        let Self { seams, members } = self;
        seams.sort_unstable_by_key(|seam| seam.ends);
        for shared in seams.chunk_by(|a, b| a.ends == b.ends) {
            let group = root(members, shared[0].member);
            shared[1..].iter().for_each(|seam| absorb(members, group, seam.member));
            members[group].is_closed &= shared.len() % 2 == 0;
            members[group].patch.is_oriented &=
                shared.iter().map(|s| s.direction).sum::<i32>() == 0;
        }
        for member in 0..members.len() {
            let (candidate, group) = (members[member].candidate, root(members, member));
            let Member { patch, is_closed, number, .. } = &mut members[group];
            if *is_closed && number.is_none() {
                *number = Some(patches.len());
                patches.push(*patch);
            }
            candidates[candidate].patch = *number;
        }
        seams.clear();
        members.clear();
    }
}

fn root(members: &mut [Member], mut member: usize) -> usize {
    while members[member].parent != member {
        members[member].parent = members[members[member].parent].parent;
        member = members[member].parent;
    }
    member
}

/// Makes the group of `member` a part of `group`.
fn absorb(members: &mut [Member], group: usize, member: usize) {
    let other = root(members, member);
    if other != group {
        let Member { patch, is_closed, .. } = members[other];
        members[other].parent = group;
        members[group].patch.winding += patch.winding;
        members[group].patch.is_oriented &= patch.is_oriented;
        members[group].is_closed &= is_closed;
    }
}
