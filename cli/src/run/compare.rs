//! Finds where two devices' results differ.

use super::array::Shape;
use super::element::Number::{self, Integer, Real};
use serde_json::{Value, json};

/// For real numbers it is relative to the larger, where that is over 1.
fn distance(first: Number, second: Number) -> f64 {
    match (first, second) {
        (Integer(first), Integer(second)) => first.abs_diff(second) as f64,
        (Real(first), Real(second)) if first == second || first.is_nan() && second.is_nan() => 0.0,
        (Real(first), Real(second)) if first.is_finite() && second.is_finite() => {
            let scale = first.abs().max(second.abs()).max(1.0);
            (first / scale - second / scale).abs()
        }
        _ => f64::INFINITY,
    }
}

fn position(shape: &Shape, mut index: usize) -> Vec<usize> {
    let mut position = shape.axes.clone();
    for place in position.iter_mut().rev() {
        (*place, index) = (index % *place, index / *place);
    }
    position
}

/// A row for a table, and whether they agree.
pub fn compare(shape: &Shape, expected: &[u8], found: &[u8], tolerance: f64) -> (Value, bool) {
    let (element, size) = (shape.element, shape.element.size());
    let (mut differing, mut first, mut largest) = (0_u64, None, 0.0_f64);
    let pairs = expected.chunks(size).zip(found.chunks(size)).enumerate();
    for (index, (expected, found)) in pairs.filter(|(_, (expected, found))| expected != found) {
        let distance = distance(element.number(expected), element.number(found));
        largest = largest.max(distance);
        if distance > tolerance {
            differing += 1;
            first.get_or_insert((index, expected, found));
        }
    }
    let row = json!({
        "differing": differing, "of": expected.len() / size,
        "largest_difference": if largest == 0.0 { "0".into() } else { format!("{largest:.2e}") },
        "first_at": first.map(|(index, ..)| position(shape, index)),
        "expected": first.map(|(_, expected, _)| element.text(expected)),
        "found": first.map(|(.., found)| element.text(found)),
    });
    (row, differing == 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_past_the_tolerance_counts_and_the_first_is_located() {
        let expected = [0.0, f32::NAN, 1e9, 1.0, f32::INFINITY, 2.0];
        let found = [-0.0, -f32::NAN, 1.000001e9, 1.5, f32::INFINITY, f32::NAN];
        let shape = Shape::parse("f32:2x3").unwrap();
        let (row, agrees) =
            compare(&shape, bytemuck::cast_slice(&expected), bytemuck::cast_slice(&found), 1e-5);
        let wanted = json!({"differing": 2, "of": 6, "largest_difference": "inf", "first_at": [1, 0], "expected": "1.0", "found": "1.5"});
        assert_eq!((row, agrees), (wanted, false));
    }
}
