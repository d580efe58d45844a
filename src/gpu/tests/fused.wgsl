// A multiply-add that never rounds the product, as on most GPUs. Software drivers do round it, even
// in `fma`, so this one works in integers.
fn pc_mul_add(a: f32, b: f32, c: f32) -> f32 {
    let sum = pc_product_difference(bitcast<u32>(a), bitcast<u32>(b), bitcast<u32>(-c), bitcast<u32>(1.0f));
    return ldexp(sum.value * 0x1p-48f, clamp(sum.exponent + 48, -126, 127));
}
