import type { Effort } from "@understudy/core";

/** What is known of one API, apart from its wire format. */
export interface Service {
  /** The key under which `credentials` reach it. Default: the runtime's id. */
  readonly provider?: string;
  readonly baseUrl?: string;
  /** A server that you run yourself. A key is optional there. */
  readonly local?: boolean;
  /** Where such a server's optional key may be. A vendor's variables are in `provider-env`. */
  readonly keyVariable?: string;
  /** Used when neither the request nor the factory names a model. Without one, the server chooses. */
  readonly defaultModel?: string;
  /** It has no default model, and turns down a request that names none. */
  readonly needsModel?: boolean;
  readonly families?: readonly string[];
  readonly qualifiedModels?: boolean;
  /** The levels that a model takes. Default: all. */
  efforts?(model: string | undefined): readonly Effort[];
  /** A free request that needs a valid key, where listing the models does not. */
  readonly keyCheckPath?: string;
  /** Listing the models may answer 404 on a healthy service. */
  readonly mayLackModelList?: boolean;
}
