# Runs translated C on the host. It needs only Julia: `julia julia/test/translator.jl`.
module TranslatorTests

using Test

include("../src/translator/Translator.jl")
using .Translator: Builtins, Refusal, instantiate, translate

const BUILTINS = Builtins(Dict(), (type, count) -> :($(Vector{type})(undef, $count)))

"What `body` leaves in `r`. The parameter `n` is 5."
function result(body::String, type::String = "i64"; before::String = "")::Real
    source = "$before\nKERNEL k(GLOBAL $type *out, i32 n) {\n$type r = 0;\n$body\n*out = r;\n}"
    out = zeros(Translator.NUMBER_TYPES[type], 1)
    invokelatest(instantiate(translate(source, BUILTINS)), out, Int32(5))
    return only(out)
end

function refusal(body::String; before::String = "")::String
    try
        translate("$before\nKERNEL k(GLOBAL u32 *p) {\n$body\n}", BUILTINS)
    catch error
        error isa Refusal && return sprint(showerror, error)
        rethrow()
    end
    return "no refusal"
end

@testset "integers: $code" for (code, expected) in [
    "1 + 2 * 3 << 1 | 1" => 15, "20 - n - 3" => 12, "-7 / 2" => -3, "-7 % 2" => -1, "7 % -2" => 1,
    "0u - 1" => 4294967295, "-n / 2u" => 2147483645, "-1 < 1u" => 0, "-1 < (i64)1u" => 1, "(i64)-1 < (u64)1" => 0,
    "(i64)-1 < 1u" => 1, "(u8)200 + (u8)100" => 300, "(u8)300" => 44, "(i8)200" => -56, "~(u8)0" => -1,
    "(u16)1 - 2 < 0" => 1, "(u8)1 << 8" => 256, "-8 >> 1" => -4, "0x80000000 >> 31" => 1, "1 << (u64)33" => 2,
    "(u64)1 << 33" => 2^33, "0xFFFFFFFF + 1" => 0, "4294967295 + 1" => 2^32, "1ul << 40" => 2^40, "010" => 8,
    "0x1e" => 30, "n ? -1 : 1u" => 4294967295, "!n + !!n + (n && 2) + (0 || n)" => 3, "(bool)256 + (bool)0.5f" => 2,
    "(i32)-2.9f" => -2, "'a' + '\\n'" => 107, "sizeof(u16) + sizeof n + sizeof(n < 1)" => 10, "-sizeof(u8) > 0" => 1,
    "(n++, n)" => 6, "(u32)(i8)-1" => 4294967295]
    @test result("r = $code;") == expected
end

@testset "floats" begin
    @test result("r = 1 / 3.0f;", "f64") === Float64(1f0 / 3)
    @test result("r = 1 / 3.0 + n / 2;", "f64") === 1 / 3 + 2
    @test result("r = 0x1p-20f;", "f32") === 2f0^-20
    @test result("r = (f16)2048 + (f16)1;", "f32") === 2048f0
    @test result("r = 10 * rint(2.5f) + floor(-0.5f);", "f32") === 19f0
    @test result("r = sqrt(2.0f);", "f64") === Float64(sqrt(2f0))
    @test result("const f32 e = 0x1p-20f; r = fma(1 + e, 1 - e, -1.0f);", "f32") === -2f0^-40
end

@testset "statements: $code" for (code, expected) in [
    "u8 a = 250; a += 10; r = a;" => 4,
    "i32 a = 7; a *= 0.5f; r = a;" => 3,
    "r = n++; r = 10 * r + --n;" => 55,
    "u8 a; r = (a = 257) + 1;" => 2,
    "0 && n++; 1 || n++; r = n ? n : n++;" => 5,
    "i32 a = 1; { i32 a = 2; r += a; } r += 10 * a;" => 12,
    "for (i32 j = 0; j < n; j++) { if (j == 1) continue; if (j == 4) break; r = 10 * r + j + 1; }" => 134,
    "do { r++; continue; } while (r < 0);" => 1,
    "while (n--) r += n;" => 10,
    "if (n) if (!n) r = 1; else r = 2;" => 2,
    "switch (n) { case 4: r += 1; case 2 + 3: r += 2; default: r += 4; break; case 6: r += 8; }" => 6,
    "switch (n) { default: r += 1; case 0: r += 2; } switch (n) { case 0: r = 0; }" => 3,
    "for (i32 j = 0; j < 4; j++) { switch (j) { case 1: continue; case 2: break; } r = 10 * r + j + 1; }" => 134,
    "goto inside; while (r < 7) { r += 4; inside: r += 1; }" => 11,
    "*out = 9; if (n) return;" => 9,
    "i16 a[4] = {1, 2}; a[3] = 7; r = a[0] + a[1] + a[2] + *(a + 4 - 1) + sizeof a;" => 18,
    "i32 a[2] = {0}, j = 0; a[j++] += 3; r = 10 * a[0] + j;" => 31,
    "u8 a[2][3] = {{1, 2, 3}, {4, 5, 6}}; r = 10 * a[1][0] + a[0][2];" => 43,
    "i32 a = 1, b = 2, *p = n ? &b : &a; *p = 7; r = 10 * a + b;" => 17,
    "i32 *p = &n; ++*p; r = n;" => 6,
    "LOCAL_ARRAY(u8, a, 2 * 2); LOCAL u8 *p = a + 1; *p++ = 3; *p = 4; r = 10 * a[1] + a[2] + sizeof a;" => 38]
    @test result(code) == expected
end

@testset "structs" begin
    before = "typedef struct { u8 tag; u64 values[2]; u16 a, b; } S;"
    @test result("r = sizeof(S);"; before) == 32
    @test result("S s = {1, {2, 3}}, t = s; s.values[1] = 9; r = 10 * t.values[1] + t.tag + t.b;"; before) == 31
    @test result("LOCAL_ARRAY(S, s, 2); s[1].a = 4; (s + 1)->b = 2; S t = s[1]; r = 10 * t.a + t.b;"; before) == 42
end

@testset "functions and macros" begin
    @test result("r = f(n + 255) + n;"; before = "FUNCTION u8 f(u8 n) { n += 255; return n; }") == 8
    @test result("i32 a; put(&a, n); r = a;"; before = "FUNCTION void put(i32 *p, i32 v) { *p = v; }") == 5
    @test result("r = TWICE(TWICE(N + (1, 1)));"; before = "#define N (2)\n#define TWICE(x) 2 * \\\n(x) // ,") == 12
    @test result("#define n n + 1\nr = n;") == 6
end

@testset "refusals" begin
    @test refusal("p[0] = GROUP_SUM(1);") == "line 3: a call of 'GROUP_SUM' is not translated"
    @test refusal("\nint a;") == "line 4: 'int' is not translated"
    @test refusal(""; before = "#include <x>") == "line 1: #include is not translated"
    @test refusal("*(GLOBAL u8 *)p = 0;") == "line 3: a conversion to or from a pointer is not translated"
    @test refusal("u32 *a[2];") == "line 3: a pointer that is kept in memory is not translated"
    @test refusal("p[0] = q;") == "line 3: 'q' is not declared"
    @test refusal("p[0] = 1 2;") == "line 3: expected ';' before '2'"
    @test refusal("p[0] = 1.5f % 2;") == "line 3: '%' needs integers"
    @test refusal("p[0] = 09;") == "line 3: bad number '09'"
    @test refusal("break;") == "line 3: break is outside any loop or switch"
    @test refusal("{") == "line 4: expected an expression before 'the end'"
end

end
