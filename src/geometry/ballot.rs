//! The vote on whether open shells enclose a point. Twin of `shaders/inside.wgsl`.
//!
//! A ray from the point votes with the sign of its signed crossings.

/// The axes, the diagonals of a cube, and then those of its faces, which are seldom needed.
#[rustfmt::skip]
pub const DIRECTIONS: [[i8; 3]; 26] = [
    [0, 0, 1], [0, 0, -1], [1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0],
    [1, 1, 1], [-1, 1, 1], [1, -1, 1], [-1, -1, 1], [1, 1, -1], [-1, 1, -1], [1, -1, -1], [-1, -1, -1],
    [0, 1, 1], [0, -1, 1], [0, 1, -1], [0, -1, -1],
    [1, 0, 1], [1, 0, -1], [-1, 0, 1], [-1, 0, -1],
    [1, 1, 0], [-1, 1, 0], [1, -1, 0], [-1, -1, 0],
];

/// A bit for each of the directions that need a majority.
pub const VOTERS: u32 = (1 << 14) - 1;
/// For each axis, those at right angles to it. Two level sheets win a majority, but none of these.
pub const ACROSS: [u32; 3] = [across(0), across(1), across(2)];

const fn across(axis: usize) -> u32 {
    let (mut bits, mut index) = (0, 0);
    while index < DIRECTIONS.len() {
        bits |= ((DIRECTIONS[index][axis] == 0) as u32) << index;
        index += 1;
    }
    bits
}

/// The fewest voters in half of the sphere, without its rim.
pub const HEMISPHERE: u32 = 5;
/// +z and +y, either of which may be up.
pub const UPWARDS: u32 = 0b1_0001;

/// A bit for each direction whose ray has more exits than entries, and for each with fewer. The last two
/// add to the first those with as many: if an exit comes first, and if there is any.
pub type Votes = [u32; 4];

/// The most open of a mesh's shells, or of a scene's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Openness {
    #[default]
    Closed = 0,
    Holed = 1,
    /// It is flat enough to be the ground.
    Sheet = 2,
    /// It is terrain: all of it faces up, and some is steep enough to pass for walls.
    Terrain = 3,
}

/// What a ray finds of open shells.
#[derive(Clone, Copy, Debug, Default)]
pub struct Vote {
    /// Exits less entries.
    pub winding: i32,
    /// `None` if it has no crossing.
    pub exits_first: Option<bool>,
}

/// Whether the votes show a point to be enclosed.
#[inline]
pub fn wins([exits, entries, leaving, covered]: Votes, openness: Openness) -> bool {
    // Rays that cross both a floorless house and the hillside that it stands on add up to nothing.
    let stands_on_a_sheet = || {
        let [exits, entries, leaving] =
            [exits, entries, leaving].map(|it| (it & VOTERS).count_ones());
        entries > 0 && exits >= HEMISPHERE && 2 * leaving >= VOTERS.count_ones()
    };
    // A valley has the form of a lidless solid that is inside out, but leaves the sky open.
    let is_valley = || {
        let is_wide = (VOTERS & !entries).count_ones() >= HEMISPHERE;
        openness >= if is_wide { Openness::Sheet } else { Openness::Terrain }
            && entries & UPWARDS != UPWARDS
    };
    encloses(exits) || encloses(entries) && !is_valley() || encloses(covered) && stands_on_a_sheet()
}

/// Whether rays that vote alike in these directions show a point to be enclosed.
#[inline]
fn encloses(votes: u32) -> bool {
    2 * (votes & VOTERS).count_ones() > VOTERS.count_ones()
        && ACROSS.iter().all(|across| votes & across != 0)
}

/// The votes so far, in the order of [`DIRECTIONS`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Ballot {
    votes: Votes,
    cast: u32,
    openness: Openness,
}

impl Ballot {
    pub fn new(openness: Openness) -> Self {
        Self { openness, ..Self::default() }
    }

    /// The next ray's direction.
    #[inline]
    pub fn direction(&self) -> [f32; 3] {
        DIRECTIONS[self.cast as usize].map(f32::from)
    }

    /// Counts the next ray's vote. Gives the outcome once no further vote can change it.
    #[inline]
    pub fn count(&mut self, Vote { winding, exits_first }: Vote) -> Option<bool> {
        let or_even = |counts: bool| winding > 0 || winding == 0 && counts;
        let own = [
            winding > 0,
            winding < 0,
            or_even(exits_first == Some(true)),
            or_even(exits_first.is_some()),
        ];
        for (votes, own) in self.votes.iter_mut().zip(own) {
            *votes |= u32::from(own) << self.cast;
        }
        self.cast += 1;
        if 2 * self.cast < VOTERS.count_ones() {
            return None;
        } else if self.votes == [0; 4] {
            return Some(false);
        }
        let to_come = (1 << DIRECTIONS.len()) - (1 << self.cast);
        let has_won = wins(self.votes, self.openness);
        (has_won || !wins(self.votes.map(|it| it | to_come), self.openness)).then_some(has_won)
    }
}
