//! A short way to state a cast and its rows. Tables are written with a space between rows.

use serde_json::{Value, json};

use crate::folder::{BACKENDS, Folder, Outcome};

/// A ray along +z that passes through [`square`] and [`quad`] at no special place.
pub const PROBE: &str = "0.3,0.1,0,0,0,1";

/// A 2 × 2 rectangle across the z axis, with `more` keys.
pub fn square(z: f32, more: Value) -> Value {
    merged(json!({"type": "rect", "size": [2, 2], "position": [0, 0, z]}), more)
}

/// The same as a mesh of two triangles, whose front faces +z.
pub fn quad(z: f32, more: Value) -> Value {
    let vertices = json!([[-1, -1, z], [1, -1, z], [1, 1, z], [-1, 1, z]]);
    merged(json!({"type": "mesh", "vertices": vertices, "triangles": [[0, 1, 2], [0, 2, 3]]}), more)
}

/// The plane at this `z`, whose front faces +z.
pub fn wall(z: f32, more: Value) -> Value {
    merged(json!({"type": "plane", "normal": [0, 0, 1], "distance": -z}), more)
}

pub fn rect(size: [i32; 2], more: Value) -> Value {
    merged(json!({"type": "rect", "size": size}), more)
}

pub fn merged(mut object: Value, more: Value) -> Value {
    object.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    object
}

pub struct Script {
    folder: Folder,
    line: String,
}

pub fn cast(flags: &str) -> Script {
    Script { folder: Folder::new(), line: format!("cast {flags}") }
}

impl Script {
    pub fn scene(self, shapes: &[Value]) -> Self {
        self.file("scene", "scene.json", &json!({"shapes": shapes}).to_string())
    }

    pub fn model(self, name: &str, text: &str) -> Self {
        self.file("scene", name, text)
    }

    pub fn camera(self, camera: Value) -> Self {
        self.file("camera", "camera.json", &camera.to_string())
    }

    pub fn rays(self, rows: &str) -> Self {
        self.table("rays", "ox,oy,oz,dx,dy,dz", rows)
    }

    pub fn points(self, rows: &str) -> Self {
        self.table("points", "x,y", rows)
    }

    pub fn planes(self, rows: &str) -> Self {
        self.table("planes", "nx,ny,nz,d", rows)
    }

    pub fn table(self, flag: &str, header: &str, rows: &str) -> Self {
        let lines: Vec<_> = [header].into_iter().chain(rows.split_whitespace()).collect();
        self.file(flag, &format!("{flag}.csv"), &lines.join("\n"))
    }

    fn file(self, flag: &str, name: &str, text: &str) -> Self {
        Self {
            folder: self.folder.with(name, text),
            line: format!("{} --{flag} {name}", self.line),
        }
    }

    pub fn run(&self, more_flags: &str) -> Outcome {
        self.folder.run(&format!("{} {more_flags}", self.line))
    }

    /// Asserts that each backend gives these rows, and that `--verify` finds none wrong: rays that
    /// are aimed at edges leave it inconclusive. `_` is any cell.
    #[track_caller]
    pub fn gives(&self, columns: &str, rows: &str) -> &Self {
        for backend in BACKENDS {
            let outcome = self.run(&format!("--backend {backend} --verify"));
            let idle =
                if backend == "gpu" { " and 0 on the CPU" } else { "\n0 cast on the adapter" };
            let outcome = outcome.says(0, &["verification ", ", 0 wrong", idle]);
            let found = outcome.columns(columns);
            let matches = |(found, row): (&Vec<&str>, &str)| {
                let cells: Vec<_> = row.split(',').collect();
                found.len() == cells.len() && found.iter().zip(cells).all(|(a, b)| is_close(a, b))
            };
            let expected = rows.split_whitespace();
            assert!(
                found.len() == expected.clone().count() && found.iter().zip(expected).all(matches),
                "{backend} gave {columns} = {found:?}, not {rows}"
            );
        }
        self
    }

    /// Asserts the whole of standard output on each backend.
    #[track_caller]
    pub fn prints(&self, text: &str) {
        for backend in BACKENDS {
            let outcome = self.run(&format!("--backend {backend}"));
            assert_eq!(outcome.ends(0, &[]).stdout, text, "on {backend}");
        }
    }

    /// Asserts that there is one warning, and that it holds each of `phrases`.
    #[track_caller]
    pub fn warns(&self, phrases: &[&str]) {
        let outcome = self.folder.run(&self.line).ends(0, phrases);
        assert_eq!(outcome.stderr.matches("warning:").count(), 1, "{}", outcome.stderr);
    }

    #[track_caller]
    pub fn is_refused(&self, phrases: &[&str]) {
        assert_eq!(self.folder.run(&self.line).ends(2, phrases).stdout, "");
    }
}

fn is_close(found: &str, expected: &str) -> bool {
    let is_near = |a: f64, b: f64| (a - b).abs() <= 1e-5 * b.abs().max(1.0);
    let numbers = found.parse().ok().zip(expected.parse().ok());
    expected == "_" || found == expected || numbers.is_some_and(|(a, b)| is_near(a, b))
}
