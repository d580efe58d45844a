//! A workload's name, such as `mesh:n=1e6:seams/all`, parsed. README.md explains the words.

use std::str::FromStr;

use planecast::_gpustats::{QueryKind, Stack};

// Beyond these, a scene takes gigabytes.
const MOST_PRIMITIVES: u32 = 20_000_000;
const MOST_COPIES: u32 = 1000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shapes {
    Rects,
    Mesh,
    /// A heightfield.
    Field,
    /// A crowd, with level rays through it.
    Capsules,
    /// The town, with its sun study.
    Fan,
    /// The town, with its lines of sight.
    Segments,
}

/// Which rays are cast.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pattern {
    Scattered,
    Rows,
    Tiles,
    Pixels,
    Seams,
    /// A fan's rays, read from a buffer.
    Stored,
    /// A fan's rays, from sensors that lie on the surfaces.
    Faces,
    /// The cells of a slab through the middle of the mesh.
    Grid,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Workload {
    /// As it was typed.
    pub name: String,
    pub shapes: Shapes,
    pub pattern: Pattern,
    pub kind: QueryKind,
    pub stack: Stack,
    /// Whether the compiler is kept from unrolling loops.
    pub keeps_loops: bool,
    /// Rectangles or triangles.
    pub primitives: usize,
    pub away: f32,
    pub back: f32,
    pub stretch: f32,
    pub copies: u32,
    pub radius: f32,
}

impl FromStr for Workload {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let (words, query) = name.split_once('/').unwrap_or((name, QueryKind::Nearest.name()));
        let kind = QueryKind::KINDS.into_iter().find(|kind| kind.name() == query);
        let kind = kind.ok_or_else(|| {
            format!("`{query}` is not a query; use nearest, any, all, count, sum, closest, distance or overlaps")
        })?;
        let (shapes, words) = words.split_once(':').unwrap_or((words, ""));
        let (shapes, primitives) = match shapes {
            "rects" => (Shapes::Rects, 10_000),
            "mesh" => (Shapes::Mesh, 100_000),
            "field" => (Shapes::Field, 100_000),
            "capsules" => (Shapes::Capsules, 5000),
            "fan" => (Shapes::Fan, 0),
            "segments" => (Shapes::Segments, 0),
            _ => {
                return Err(format!(
                    "`{shapes}` is not a workload; start with rects, mesh, field, capsules, fan or segments"
                ));
            }
        };
        let mut workload = Self {
            name: name.into(),
            shapes,
            pattern: Pattern::Scattered,
            kind,
            stack: Stack::Short,
            keeps_loops: false,
            primitives,
            away: 0.0,
            back: 0.0,
            stretch: 1.0,
            copies: 1,
            radius: 0.0,
        };
        words.split_terminator(':').try_for_each(|word| workload.apply(word))?;
        Ok(workload)
    }
}

impl Workload {
    fn apply(&mut self, word: &str) -> Result<(), String> {
        const FOR_BOTH: &str = "full, rolled, rows, tiles, pixels, n=N or radius=R";
        const FOR_MESH: &str = "seams, grid, away=D, back=D, stretch=K or copies=N";
        let is_mesh = self.shapes == Shapes::Mesh;
        match word.split_once('=') {
            None if word == "full" => self.stack = Stack::Full,
            None if word == "rolled" => self.keeps_loops = true,
            Some(("radius", value)) => self.radius = number(value)?,
            None if word == "grid" && is_mesh => self.choose(Pattern::Grid)?,
            None if word == "stored" && self.shapes == Shapes::Fan => {
                self.choose(Pattern::Stored)?
            }
            None if word == "faces" && self.shapes == Shapes::Fan => self.choose(Pattern::Faces)?,
            _ if matches!(self.shapes, Shapes::Fan | Shapes::Segments) => {
                return Err(format!(
                    "`{word}` has no meaning here; use full, rolled, or with fan stored or faces"
                ));
            }
            None if word == "rows" => self.choose(Pattern::Rows)?,
            None if word == "tiles" => self.choose(Pattern::Tiles)?,
            None if word == "pixels" => self.choose(Pattern::Pixels)?,
            None if word == "seams" && is_mesh => self.choose(Pattern::Seams)?,
            Some(("n", value)) => self.primitives = count(value, MOST_PRIMITIVES)? as usize,
            Some(("away", value)) if is_mesh => self.away = number(value)?,
            Some(("back", value)) if is_mesh => self.back = number(value)?,
            Some(("stretch", value)) if is_mesh => self.stretch = number(value)?,
            Some(("copies", value)) if is_mesh => self.copies = count(value, MOST_COPIES)?,
            _ => {
                return Err(format!(
                    "`{word}` has no meaning here; use {FOR_BOTH}, or with mesh {FOR_MESH}"
                ));
            }
        }
        Ok(())
    }

    fn choose(&mut self, pattern: Pattern) -> Result<(), String> {
        match std::mem::replace(&mut self.pattern, pattern) {
            Pattern::Scattered => Ok(()),
            _ => Err("rows, tiles, pixels and seams each choose the rays; give only one".into()),
        }
    }
}

fn number(text: &str) -> Result<f32, String> {
    let value = text.parse().ok().filter(|value: &f32| value.is_finite());
    value.ok_or_else(|| format!("`{text}` is not a finite number; write one like 2.5 or 1e6"))
}

/// Parsed as a float, so that `1e6` works.
fn count(text: &str, most: u32) -> Result<u32, String> {
    match number(text)? {
        value if value.fract() == 0.0 && (1.0..=most as f32).contains(&value) => Ok(value as u32),
        _ => Err(format!("`{text}` is not a count; give a whole number from 1 to {most}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bare_name_asks_for_the_nearest_hits_of_scattered_rays() {
        let it: Workload = "rects".parse().unwrap();
        assert_eq!(
            (it.kind, it.pattern, it.primitives),
            (QueryKind::Nearest, Pattern::Scattered, 10_000)
        );
    }

    #[test]
    fn words_combine() {
        let it: Workload = "mesh:seams:n=1e3:away=-2.5:copies=4/all".parse().unwrap();
        assert_eq!(
            (it.shapes, it.pattern, it.kind),
            (Shapes::Mesh, Pattern::Seams, QueryKind::All)
        );
        assert_eq!((it.primitives, it.away, it.copies), (1000, -2.5, 4));
    }

    #[test]
    fn a_bad_name_is_refused_with_its_cause() {
        for (name, cause) in [
            ("cube", "`cube` is not a workload"),
            ("mesh/first", "`first` is not a query"),
            ("mesh:tile", "`tile` has no meaning"),
            ("rects:away=1", "`away=1` has no meaning"),
            ("mesh:back=nan", "`nan` is not a finite number"),
            ("mesh:n=0", "`0` is not a count"),
            ("mesh:n=1e30", "`1e30` is not a count"),
            ("mesh:copies=1.5", "`1.5` is not a count"),
            ("mesh:rows:pixels", "give only one"),
        ] {
            let error = name.parse::<Workload>().unwrap_err();
            assert!(error.contains(cause), "{name}: {error}");
        }
    }
}
