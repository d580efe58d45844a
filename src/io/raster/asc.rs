//! ESRI's ASCII grid: keys with their values, and then the samples from north to south.

use std::cmp::Ordering;
use std::io::Read;

use super::crs::Crs;
use super::grid::{Raster, north_up};
use super::samples::{Encoding, check_size, reserve};
use super::sidecar::Sidecars;
use crate::io::error::{Error, Problem};
use crate::io::input::Quota;
use crate::io::stream::Stream;
use crate::io::text::{Lines, excerpt, is_padding, parse_number};

/// The format's own default.
const NO_DATA: f64 = -9999.0;
const NOT_A_GRID: &str = "an ESRI grid begins with ncols, nrows, xllcorner, yllcorner and \
                          cellsize; make one from a list of points with `gdal_grid`";

/// Each pair is for x and y.
#[derive(Default)]
struct Header {
    counts: [Option<f64>; 2],
    lower_left: [Option<f64>; 2],
    /// Whether that is a pixel's centre, and not its corner.
    is_centre: [bool; 2],
    cell_size: Option<f64>,
    sizes: [Option<f64>; 2],
    /// It need not be a number: GRASS writes `*`, and R `NA`.
    no_data: Option<Vec<u8>>,
}

pub fn read(input: Stream<impl Read>, sidecars: &Sidecars) -> Result<Raster, Error> {
    let (name, quota, crs) =
        (input.name().to_owned(), input.quota.clone(), Crs::from_prj(sidecars)?);
    let (mut lines, mut header) = (Lines::new(input), Header::default());
    while lines.advance()? && header.take(lines.line()).map_err(|it| lines.refuse(it))? {}
    let mut raster = header.raster(&crs, &quota).map_err(|problem| Error::new(&name, problem))?;

    let mark = header.no_data.as_deref();
    let no_data = mark.map_or(Some(NO_DATA), parse_number);
    let encoding = Encoding { no_data, scale: crs.height_scale(), offset: 0.0 };
    read_samples(&mut lines, &mut raster, |word| match parse_number(word) {
        Some(sample) => Some(encoding.height(sample)),
        None => (Some(word) == mark).then_some(f32::NAN),
    })?;
    Ok(raster)
}

/// Begins in the current line. A row may take any number of lines.
fn read_samples(
    lines: &mut Lines<impl Read>,
    Raster { heights, rows, columns, .. }: &mut Raster,
    height: impl Fn(&[u8]) -> Option<f32>,
) -> Result<(), Error> {
    let (count, mut odd_line) = (*rows * *columns, None);
    let mut found = 0;
    loop {
        let before = found;
        for word in cells(lines.line()) {
            let height = height(word).ok_or_else(|| {
                lines.refuse(format!(
                    "{} is not a height; separate numbers with spaces, and write the \
                     NODATA_value for a hole",
                    excerpt(word)
                ))
            })?;
            if found < count {
                heights.push(height);
            }
            found += 1;
        }
        // After whole rows, a line of another length shows where a value was lost or gained.
        if found - before != *columns && found > before {
            odd_line.get_or_insert((before > 0).then(|| lines.number()));
        }
        if found > count || !lines.advance()? {
            break;
        }
    }
    let claim = format!("the {columns} by {rows} that its header claims");
    let problem = match found.cmp(&count) {
        Ordering::Equal => return Ok(()),
        Ordering::Less => format!("is truncated or lacks values: it has {found} of {claim}"),
        Ordering::Greater => format!("has more values than {claim}"),
    };
    let problem =
        format!("the file {problem}; copy or export it again, or correct ncols and nrows");
    Err(lines.refuse_line(odd_line.flatten().unwrap_or(lines.number()), problem))
}

/// A spreadsheet separates them with semicolons.
fn cells(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_separator = |byte: &u8| *byte == b';' || is_padding(&[*byte]);
    line.split(is_separator).filter(|word| !word.is_empty())
}

impl Header {
    /// False if the line has samples.
    fn take(&mut self, line: &[u8]) -> Result<bool, Problem> {
        let parts = line.split(|byte| matches!(byte, b'=' | b':'));
        let mut words = parts.flat_map(cells);
        let Some(key) = words.next().filter(|it| !it.starts_with(b"#")) else { return Ok(true) };
        if parse_number(key).is_some() || Some(key) == self.no_data.as_deref() {
            return Ok(false);
        }
        let (name, value) = (key.to_ascii_lowercase(), words.next().unwrap_or_default());
        let axis = usize::from(matches!(&name[..], b"nrows" | b"dy" | [b'y', ..]));
        let field = match &name[..] {
            b"ncols" | b"nrows" => &mut self.counts[axis],
            b"xllcorner" | b"yllcorner" => &mut self.lower_left[axis],
            b"xllcenter" | b"yllcenter" | b"xllcentre" | b"yllcentre" => {
                self.is_centre[axis] = true;
                &mut self.lower_left[axis]
            }
            b"cellsize" => &mut self.cell_size,
            b"dx" | b"dy" | b"xcellsize" | b"ycellsize" => &mut self.sizes[axis],
            b"nodata_value" | b"nodata" if self.no_data.is_none() => {
                self.no_data = Some(value.to_vec());
                return Ok(true);
            }
            _ => return Err(format!("{} is not expected here; {NOT_A_GRID}", excerpt(key)).into()),
        };
        let number = parse_number(value).filter(|it| it.is_finite() && words.next().is_none());
        if number.is_none() || std::mem::replace(field, number).is_some() {
            return Err(format!("give {} once, with one finite number", excerpt(key)).into());
        }
        Ok(true)
    }

    /// With room for its heights.
    fn raster(&self, crs: &Crs, quota: &Quota) -> Result<Raster, Problem> {
        let required = |values: [Option<f64>; 2], keys: [&str; 2]| match values {
            [Some(x), Some(y)] => Ok([x, y]),
            [x, _] => {
                Err(format!("the header has no {}; {NOT_A_GRID}", keys[usize::from(x.is_some())]))
            }
        };
        let counts = required(self.counts, ["ncols", "nrows"])?;
        let lower_left = required(self.lower_left, ["xllcorner", "yllcorner"])?;
        let sizes = required(self.sizes.map(|it| it.or(self.cell_size)), ["cellsize", "dy"])?;
        if counts.iter().any(|it| it.fract() != 0.0 || *it < 0.0) {
            return Err("ncols and nrows must be whole numbers, from 2".into());
        }
        if sizes.iter().any(|it| *it <= 0.0) {
            return Err("cellsize, dx and dy must be above zero".into());
        }
        let [columns, rows] = counts.map(|it| it as usize);
        check_size(columns, rows, quota)?;

        let [left, below] = self.is_centre.map(|is_centre| if is_centre { 0.0 } else { 0.5 });
        let place = [-left, counts[1] - 1.0 + below];
        let mut raster = Raster::new(columns, rows, north_up(sizes)).tied(place, lower_left);
        raster.check_placement(crs)?;
        reserve(&mut raster.heights, rows * columns)?;
        Ok(raster)
    }
}
