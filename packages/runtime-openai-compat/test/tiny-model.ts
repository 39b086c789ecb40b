// A one-block llama model with random weights, in GGUF 3. Its text is noise, but a real server runs it.
const WIDTH = 64;
const HIDDEN = 128;
const ALIGNMENT = 32;
const TYPE = { uint32: 4, int32: 5, float32: 6, string: 8, array: 9 };
const TOKEN_TYPE = { normal: 1, unknown: 2, control: 3, byte: 6 };

const range = (length: number) => Array.from({ length }, (_, index) => index);
const uint32 = (value: number) => Buffer.from(Uint32Array.of(value).buffer);
const uint64 = (value: number) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);
const float32 = (value: number) => Buffer.from(Float32Array.of(value).buffer);
const string = (text: string) => Buffer.concat([uint64(Buffer.byteLength(text)), Buffer.from(text)]);
const list = (type: number, items: Buffer[]) => Buffer.concat([uint32(type), uint64(items.length), ...items]);

const TOKENS: [text: string, type: number][] = [
  ["<unk>", TOKEN_TYPE.unknown],
  ["<s>", TOKEN_TYPE.control],
  ["</s>", TOKEN_TYPE.control],
  ...range(256).map((byte) => [`<0x${byte.toString(16).toUpperCase().padStart(2, "0")}>`, TOKEN_TYPE.byte]),
  ["▁", TOKEN_TYPE.normal],
  ...range(94).map((index) => [String.fromCharCode(33 + index), TOKEN_TYPE.normal]),
];

const METADATA: [key: string, type: number, value: Buffer][] = [
  ["general.architecture", TYPE.string, string("llama")],
  ["llama.context_length", TYPE.uint32, uint32(32_768)],
  ["llama.embedding_length", TYPE.uint32, uint32(WIDTH)],
  ["llama.block_count", TYPE.uint32, uint32(1)],
  ["llama.feed_forward_length", TYPE.uint32, uint32(HIDDEN)],
  ["llama.attention.head_count", TYPE.uint32, uint32(2)],
  ["llama.attention.layer_norm_rms_epsilon", TYPE.float32, float32(1e-5)],
  ["tokenizer.ggml.model", TYPE.string, string("llama")],
  [
    "tokenizer.ggml.tokens",
    TYPE.array,
    list(
      TYPE.string,
      TOKENS.map(([text]) => string(text)),
    ),
  ],
  [
    "tokenizer.ggml.scores",
    TYPE.array,
    list(
      TYPE.float32,
      TOKENS.map(() => float32(0)),
    ),
  ],
  [
    "tokenizer.ggml.token_type",
    TYPE.array,
    list(
      TYPE.int32,
      TOKENS.map(([, type]) => uint32(type)),
    ),
  ],
];

const SHAPES = {
  token_embd: [WIDTH, TOKENS.length],
  output_norm: [WIDTH],
  output: [WIDTH, TOKENS.length],
  "blk.0.attn_norm": [WIDTH],
  "blk.0.attn_q": [WIDTH, WIDTH],
  "blk.0.attn_k": [WIDTH, WIDTH],
  "blk.0.attn_v": [WIDTH, WIDTH],
  "blk.0.attn_output": [WIDTH, WIDTH],
  "blk.0.ffn_norm": [WIDTH],
  "blk.0.ffn_gate": [WIDTH, HIDDEN],
  "blk.0.ffn_up": [WIDTH, HIDDEN],
  "blk.0.ffn_down": [HIDDEN, WIDTH],
};

export function tinyModel(): Buffer {
  let seed = 1;
  function random(): number {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed / 2_147_483_647 - 0.5;
  }
  function weight(tensor: string, index: number): number {
    if (tensor.endsWith("norm")) return 1;
    if (tensor !== "output") return random();
    // Only printable tokens get a score, which keeps the noise valid UTF-8.
    return TOKENS[Math.floor(index / WIDTH)]?.[1] === TOKEN_TYPE.normal ? random() * 3 : 0;
  }

  const head = [Buffer.from("GGUF"), uint32(3), uint64(Object.keys(SHAPES).length), uint64(METADATA.length)];
  for (const [key, type, value] of METADATA) head.push(string(key), uint32(type), value);
  let weights = Buffer.alloc(0);
  for (const [name, shape] of Object.entries(SHAPES)) {
    head.push(string(`${name}.weight`), uint32(shape.length), ...shape.map(uint64), uint32(0), uint64(weights.length));
    const values = Float32Array.from(range(shape.reduce((a, b) => a * b)), (index) => weight(name, index));
    weights = Buffer.concat([weights, Buffer.from(values.buffer)]);
  }
  const header = Buffer.concat(head);
  return Buffer.concat([header, Buffer.alloc(-header.length & (ALIGNMENT - 1)), weights]);
}
