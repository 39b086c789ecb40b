import { createCipheriv, createDecipheriv, randomBytes } from "node:crypto";
import { dirname, join } from "node:path";
import { invalid } from "@understudy/core/internal";
import { readBytes } from "./read-bytes.ts";

// An encrypted value is the base64 of an AES-256-GCM nonce, ciphertext and tag.
const CIPHER = "aes-256-gcm";
const KEY_BYTES = 32;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

export function keyPathBeside(configPath: string): string {
  return join(dirname(configPath), ".keyfile");
}

export function newKey(): Buffer {
  return randomBytes(KEY_BYTES);
}

export function readKey(path: string): Buffer | undefined {
  const key = readBytes(path, 1024);
  if (key === undefined || key.length === KEY_BYTES) return key;
  throw invalid(`${path} has ${key.length} bytes where a key has ${KEY_BYTES}. Restore it from a backup.`);
}

export function encrypt(secret: string, key: Buffer): string {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, key, nonce);
  return Buffer.concat([nonce, cipher.update(secret, "utf8"), cipher.final(), cipher.getAuthTag()]).toString("base64");
}

/** `undefined` when the value is damaged or was made with another key. */
export function decrypt(value: string, key: Buffer): string | undefined {
  const bytes = Buffer.from(value, "base64");
  try {
    const decipher = createDecipheriv(CIPHER, key, bytes.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES });
    decipher.setAuthTag(bytes.subarray(-TAG_BYTES));
    return Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]).toString();
  } catch {
    return undefined;
  }
}
