use std::fmt::Debug;

use proptest::prelude::*;

use crate::io::table::testing::{RAW_RAYS as RAYS, read_all};
use crate::io::table::{POINTS, Schema};
use crate::io::testing::{damaged, seeded, utf16};

const CLEAN: &str = "ox,oy,oz,dx,dy,dz\n1.5,2.5,-3,0,-1,0\n0.25,4,7,0.6,-0.8,0\n";
const ROWS: [[f32; 6]; 2] = [[1.5, 2.5, -3.0, 0.0, -1.0, 0.0], [0.25, 4.0, 7.0, 0.6, -0.8, 0.0]];

fn saved_forms() -> Vec<Vec<u8>> {
    let body = CLEAN.split_once('\n').unwrap().1;
    let mut forms = Vec::new();
    for table in [CLEAN, body] {
        let commas = |separator| table.replace(',', separator).replace('.', ",");
        let quoted = |text: &str| {
            text.lines().map(|it| format!("\"{}\"\n", it.replace(';', "\",\""))).collect()
        };
        let texts: [String; _] = [
            table.to_owned(),
            table.trim_end().to_owned(),
            format!("\u{feff}{table}"),
            format!("sep=;\n{}", commas(";")),
            format!("Survey of the north wall, 2nd floor\n\n{table}"),
            format!("Survey,,,,,\n,,,,,\n{table},,,,,\n \n"),
            format!("Survey of 2024\n{}", table.replace(',', " ")),
            format!("# by \"me\n### notes ###\n{table}// done\n#1,2,3,4,5,6\n"),
            table.replace('\n', "\r\n"),
            table.replace('\n', "\r"),
            table.replace('\n', ",\n"),
            table.replace("0\n", "0  # checked 2 times\n"),
            table.replace(',', "\t"),
            table.replace(',', " , "),
            table.replace(',', "|"),
            table.replace(',', "   ").replace('\n', " \n  "),
            table.replace('-', "\u{2212}"),
            commas(";"),
            commas("\t"),
            commas(" "),
            quoted(&table.replace(',', ";")),
            quoted(&commas(";")),
        ];
        forms.extend(texts.map(String::into_bytes));
        forms.push(utf16(&format!("\u{feff}{table}"), u16::to_le_bytes));
        forms.push(utf16(&format!("\u{feff}{table}"), u16::to_be_bytes));
        forms.push(utf16(table, u16::to_le_bytes));
    }
    let others: [&[u8]; _] = [
        b"DX, DY, DZ, O_X (m), Oy [m], OZ\n0,-1,0,1.5,2.5,-3\n0.6,-0.8,0,0.25,4,7",
        b"# dx dy dz ox oy oz\n0 -1 0 1.5 2.5 -3\n0.6 -0.8 0 0.25 4 7",
        b"#dx,dy,dz,ox,oy,oz\n0 -1 0 1.5 2.5 -3\n0.6 -0.8 0 0.25 4 7",
        b"Rows,2\n,ox,oy,oz,dx,dy,dz\n0,1.5,2.5,-3,0,-1,0\n1,0.25,4,7,0.6,-0.8,0",
        b"name,ox,oy,oz,dx,dy,dz\n\"a,\n\"\"b\"\"\",1.5,2.5,-3,0,-1,0\n5\" t\xfcr,0.25,4,7,0.6,-0.8,0",
        b"ox,oy,oz,dx,dy,dz\n1.5,2.5,-3,0,-1,0\nox,oy,oz,dx,dy,dz\n0.25,4,7,0.6,-0.8,0",
        b"\"name of\nray\",ox,oy,oz,dx,dy,dz\n\"North gate\nhinge\",1.5,2.5,-3,0,-1,0\nb,0.25,4,7,0.6,-0.8,0",
        b"\"ox\r\n(m)\";\"oy\r\n(m)\";oz;dx;dy;dz\r\n1,5;2,5;-3;0;-1;0\r\n0,25;4;7;0,6;-0,8;0",
        b"\"a, b\n\nc\"\tox\toy\toz\tdx\tdy\tdz\n\"\n\"\t1.5\t2.5\t-3\t0\t-1\t0\n\"\n\tb\"\t0.25\t4\t7\t0.6\t-0.8\t0",
        b"\"Survey of\nthe wall\",,,,,\n1.5,2.5,-3,0,-1,0\n0.25,4,7,0.6,-0.8,0",
        b"1.5,2.5,-3,0,-1,0,door\n0.25,4,7,0.6,-0.8,0,window",
    ];
    forms.extend(others.map(<[u8]>::to_vec));
    forms
}

#[track_caller]
fn assert_refused<T: Debug>(text: &str, schema: Schema<T>, expected: &str) {
    let error = read_all("t.csv", text, schema, 2).expect_err(text);
    assert!(error.to_string().contains(&format!("t.csv, {expected}")), "{text:.99?}: {error}");
}

fn points(text: &str) -> Vec<[f32; 2]> {
    read_all("t.csv", text, POINTS, 2).unwrap()
}

#[test]
fn every_saved_form_reads_like_the_clean_one() {
    for form in saved_forms() {
        for block_rows in [1, 2, 3] {
            let rows =
                read_all("t.csv", &form, RAYS, block_rows).map_err(|error| error.to_string());
            assert_eq!(rows, Ok(ROWS.to_vec()), "{:?}", String::from_utf8_lossy(&form));
        }
    }
}

#[test]
fn a_table_may_have_no_rows() {
    for text in ["", "\u{feff}", "\n\n", "x,y", "Clicks\nx;y\n;\n", "# nothing\n"] {
        assert!(points(text).is_empty(), "{text:?}");
    }
}

#[test]
fn a_sentence_with_the_names_in_it_is_not_a_header() {
    assert_eq!(points("Clicks in y and x\n1,2\n"), [[1.0, 2.0]]);
    assert_eq!(points("# first y then x\n1 2\n"), [[1.0, 2.0]]);
    assert_eq!(points("Clicks in x and y\ny x\n1 2\n"), [[2.0, 1.0]]);
}

#[test]
fn text_is_rounded_once() {
    // Just above the midpoint of two floats, onto which a detour through f64 would round it.
    assert_eq!(
        points("1.00000005960464477539062501,1e-45"),
        [[1.0 + f32::EPSILON, f32::from_bits(1)]]
    );
    let rows = points("NaN,-inf\n-0,+Infinity");
    assert_eq!(format!("{rows:?}"), "[[NaN, -inf], [-0.0, inf]]");
}

#[test]
fn windows_spellings_are_not_finite() {
    for text in [
        "-1.#IND00,1.#INF00\n1.#QNAN0,-1.#INF\n-nan(ind),1.#INF00e+000\nnan(snan),2.5",
        "-1,#IND00;1,#INF00\n1,#QNAN0;-1,#INF\n-nan(ind);inf\n1,#SNAN;2,5",
    ] {
        let rows = format!("{:?}", points(text));
        assert_eq!(rows, "[[NaN, inf], [NaN, -inf], [NaN, inf], [NaN, 2.5]]", "{text}");
    }
    assert_refused("x,y\n1,2\n1.#2,4\n", POINTS, "line 3: column 1 (x) is not a number");
}

#[test]
fn a_damaged_row_is_located_wherever_it_stands() {
    let good = "0,2,0,0,-1,0\n";
    for (row, problem) in [
        ("0,two,0,0,-1,0", "column 2 (oy) is not a number: \"two\""),
        ("zero,2,0,0,-1,0", "column 1 (ox) is not a number"),
        ("#N/A,2,0,0,-1,0", "column 1 (ox) is not a number"),
        ("#####,2,0,0,-1,0", "column 1 (ox) is not a number"),
        ("0m,2m,0m,0m,-1m,0m", "column 1 (ox) is not a number"),
        ("0,2,,0,-1,0", "column 3 (oz) is empty"),
        (",,,,,7", "column 1 (ox) is empty"),
        ("0,2,0,0,-1", "column 6 (dz) is missing"),
        ("7", "column 2 (oy) is missing"),
        ("0,2,5,0,0,-1,0", "column 7"),
        ("0,\"2,0,0,-1,0", "column 2 opens a quote"),
    ] {
        for (before, line) in [("", 1), ("Title\n\n", 3), ("ox,oy,oz,dx,dy,dz\n", 2), (good, 2)] {
            for (separator, ending) in [(",", "\n"), (";", "\r\n"), ("\t", "\r")] {
                let text =
                    format!("{before}{row}\n{good}").replace(',', separator).replace('\n', ending);
                assert_refused(&text, RAYS, &format!("line {line}: {problem}"));
            }
        }
    }
    assert_refused("1 two\n3 4\n", POINTS, "line 1: column 2 (y) is not a number");
    assert_refused("1,two\n", POINTS, "line 1: column 2 (y) is not a number");
    assert_refused("x,y\nn/a,n/a\n1,2\n", POINTS, "line 2: column 1 (x) is not a number");
    assert_refused("x,y,weight\n5,1\n", POINTS, "line 2: column 3 is missing");
    assert_refused("x,y,n\n1,2,\"a\nb\"\n3,,c\n", POINTS, "line 4: column 2 (y) is empty");
    assert_refused("x,y,n\n1,2,\"a\n3,4,\"b\n", POINTS, "line 2: column 3 opens a quote");
    assert_refused("n,x,y\n\"a,1,2\n\"b,3,4\n", POINTS, "line 2: column 1 opens a quote");
    assert_refused("\"n\no\",x,y\na,1,\n", POINTS, "line 3: column 3 (y) is empty");
    assert_refused("x,y\n1,2\n--3,4\n", POINTS, "line 3: column 1 (x) is not a number");
}

#[test]
fn a_header_must_name_each_column_once() {
    assert_refused(
        "ox,oy,oz,dx,dy,length\n0,2,0,0,-1,0\n",
        RAYS,
        "line 1: the header has no column named dz;",
    );
    assert_refused(
        "ox oy oz dx dy\n0 2 0 0 -1\n",
        RAYS,
        "line 1: the header has no column named dz;",
    );
    assert_refused("row,column\n1,2\n", POINTS, "line 1: the header has no column named x, y;");
    assert_refused("x,y,X\n1,2,3\n", POINTS, "line 1: columns 1 and 3 are both named x");
    assert_refused("hello\nworld\n", POINTS, "line 1: expected the header x,y");
}

#[test]
fn ambiguity_is_settled_by_the_rest_of_the_table_or_refused() {
    assert_eq!(points("1,234;5"), [[1.234, 5.0]]);
    assert_eq!(points("1,234\t5\n1\t2\n3\t0,5"), [[1.234, 5.0], [1.0, 2.0], [3.0, 0.5]]);
    assert_eq!(points("1.234,5;0,25"), [[1234.5, 0.25]]);
    assert_eq!(points("\"1,234.5\",2"), [[1234.5, 2.0]]);
    assert_refused("x,y\n\"1,234\",5\n", POINTS, "line 2: column 1 is ambiguous: the comma");
    assert_refused("x;y\n0.5;1,234\n", POINTS, "line 2: column 2 is ambiguous: the comma");
    assert_refused("x;y\n1.234;1\n0,5;2\n", POINTS, "line 2: column 1 is ambiguous: the point");
    assert_refused("0,1.5,2.5\n", POINTS, "line 1: column 3 is one number too many");
    assert_refused("colour,x,y\n#ff0000,1,2\n", POINTS, "line 2: column 1 begins with #");
}

#[test]
fn a_row_of_totals_is_not_cast() {
    assert_refused("id,x,y\n1,2,3\nTotal,2,3\n", POINTS, "line 3: column 1 marks a row of totals");
}

#[test]
fn a_line_has_a_limit() {
    let text = format!("x,y\n{}", "1".repeat(5 << 20));
    assert_refused(&text, POINTS, "line 2: the line is longer than the limit of 4 MiB");
}

#[test]
fn lines_are_counted_across_buffers() {
    // Five bytes a line put a buffer's end at every place in it, between CR and LF too.
    let text = "1,2\r\n".repeat(70_000) + "3,?";
    assert_refused(&text, POINTS, "line 70001: column 2");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn damage_is_read_or_refused(bytes in damaged(saved_forms())) {
        if let Err(error) = read_all("t.csv", bytes, RAYS, 2) {
            prop_assert!(error.to_string().contains("t.csv"));
        }
    }
}
