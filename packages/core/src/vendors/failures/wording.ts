import { anyOf, type FailureRule } from "./rule.ts";

/** A complaint about the request comes first, since whatever else it says is quoted from the request. */
export const COMPLAINTS: readonly FailureRule[] = [
  {
    text: anyOf(
      /invalid (?:json )?schema|invalid (?:value|type) (?:for|at)|invalid (?:tool|function)(?: name| call)?/,
      /(?:unknown|unsupported|unrecognized) (?:request )?(?:parameter|argument|field)|extra inputs are not permitted/,
      /(?:does not|should) match pattern|(?:messages|tools|contents)[.[]\d{1,5}|(?:represent|process) (?:a valid )?image/,
      /no endpoints found that (?:support|can handle)|does not support (?:tools|images|thinking)/,
    ),
    kind: "invalid_request",
  },
  { text: anyOf(/is not a valid model/), kind: "model_not_found" },
];

/** What vendors and gateways say of an account. The first that applies wins. */
export const ACCOUNT_WORDING: readonly FailureRule[] = [
  // OpenRouter: the balance does not cover this model's longest answer, and may cover another's.
  { text: anyOf(/requires more credits/), kind: "billing", scope: "model" },
  {
    text: anyOf(
      /insufficient (?:\w{1,10} ){0,3}(?:quota|balance|credits?|funds)|(?:out of|no usable|not have any) (?:credits|funds)/,
      /(?:credits?|account) balance (?:is )?(?:too low|insufficient|exhausted|depleted)|balance is (?:too low|insufficient)/,
      /credits (?:are |have been )?(?:depleted|exhausted)|used all available credits|no credits (?:left|remaining)/,
      /payment (?:is )?required|in arrears|overdue (?:payment|balance|invoices?)|unpaid invoices?|positive (?:credit )?balance/,
      /account is in good standing|(?:quota|balance) is not enough|add a payment method to (?:use|continue)/,
      /billing (?:hard limit|is not (?:active|enabled)|to be enabled)|billing account.{0,60}(?:disabled|closed|delinquent)/,
      /exceeded your current quota|upgrade to Plus|(?:subscription|plan|package|trial) (?:has |is )?(?:expired|ended|inactive)/,
      /(?:saldo|solde|crédits?|créditos?) (?:insuficientes?|insuffisants?)|unzureichendes Guthaben|Guthaben.{0,30}(?:nicht aus|aufgebraucht)/,
    ),
    kind: "billing",
  },
  {
    text: /[余餘][额額]不足|[额額]度不足|欠[费費]|套餐已到期|残高.{0,2}不足|잔액.{0,2}부족|недостаточно средств/i,
    kind: "billing",
  },
  { text: anyOf(/(?:tokens|requests) per day/), kind: "quota_exhausted", scope: "model" },
  {
    text: anyOf(/(?:hit|reached) your (?:weekly )?(?:opus|sonnet|haiku|fable)/),
    kind: "quota_exhausted",
    scope: "model",
  },
  { text: anyOf(/(?:hit|reached) (?:your|the) (?:\w{1,12} )?(?:rate|concurrency) limit/), kind: "rate_limited" },
  {
    text: anyOf(
      /(?:hit|reached) your(?!.{0,30}(?:context|length)).{0,40} limits?|usage limits?|out of (?:extra )?usage|free-models-per-day/,
      /quota (?:has been |is )?(?:reached|exceeded|exhausted|used up)|have no quota|exhausted your quota/,
      /out of (?:call volume )?quota|used up your|draw from your extra usage|(?:calls|requests) (?:per|\/) month/,
      /(?:daily|weekly|monthly)(?: \w{1,12})? (?:limit|quota)|spend(?:ing)? (?:cap|limit)|key limit exceeded/,
      /budget (?:has been |is )?(?:exceeded|exhausted)|tier.{0,30} has been exhausted|(?:included|premium) (?:credits|request allowance)/,
      /(?:cuota|cota|quota) (?:excedida|agotada|esgotada|dépassé|épuisé)|Kontingent.{0,30}(?:überschritten|erschöpft)/,
    ),
    kind: "quota_exhausted",
  },
  {
    text: /使用上限|用量上限|[额額]度已?(?:用[尽完盡]|耗尽)|配[额額].{0,4}(?:用[尽完]|不足|耗尽)|(?:今日|每日|每周|每月).{0,10}(?:上限|限额)|利用上限|사용 한도|квота исчерпана/i,
    kind: "quota_exhausted",
  },
  {
    text: anyOf(
      /(?:organi[sz]ation|account|workspace|project|team|consumer|key|token)(?: \S{1,80})? (?:has been|is|was) (?:\w{1,12}ly )?(?:disabled|deactivated|suspended|banned|blocked|locked|terminated|revoked|archived|inactive|not active)/,
      /disabled in this account|verify your account|organization has disabled|only authorized for use with/,
      /(?:invalid|incorrect|missing) (?:x-)?api[ -]?key|api key(?: is| has)? (?:not valid|invalid|expired)|reported as leaked/,
      /(?:oauth|access|security) token.{0,40} (?:expired|invalid)/,
    ),
    kind: "auth",
  },
  {
    text: /(?:账[户号]|帳[戶號]|用户|令牌|密钥).{0,8}(?:禁用|封禁|锁定|冻结|停用|过期|无效)|无效的(?:令牌|密钥)|身份验证失败/,
    kind: "auth",
  },
  {
    text: anyOf(
      /rate[ -]?limit (?:\w{1,8} ){0,2}(?:reached|exceeded)|exceed(?:s|ed)? .{0,40}rate limit|(?:been|are|being|temporarily) rate[ -]limited/,
      /too many (?:concurrent )?requests|too many tokens, please wait|(?:was|been|being) throttled|tokens per min(?:ute)?/,
      /demasiadas solicitudes|trop de requêtes|zu viele Anfragen|muitas (?:solicitações|requisições)/,
    ),
    kind: "rate_limited",
  },
  {
    text: /[请請]求.{0,4}[频頻]繁|[频頻]率(?:过高|超限|限制)|并发.{0,4}(?:过高|超|上限)|速率限制|请求数限制|限流|レート制限|요청이 너무 많|слишком много запросов/i,
    kind: "rate_limited",
  },
];

/** What they say of a request or a model. After an account's state, since a token rate limit reads like an overflow. */
export const REQUEST_WORDING: readonly FailureRule[] = [
  {
    text: anyOf(
      /at capacity|capacity exceeded|no capacity available|model is (?:currently )?overloaded/,
      /no (?:available (?:channels?|providers?)|deployments available|healthy deployments)/,
    ),
    kind: "overloaded",
    scope: "model",
  },
  { text: /无可用渠道|负载已饱和|访问量过大/, kind: "overloaded", scope: "model" },
  {
    text: anyOf(
      /context (?:length|window|size|limit|overflow)|context exceed(?:s|ed)|(?:prompt|input|conversation) (?:is )?too (?:long|large)/,
      /max(?:imum)? (?:allowed )?(?:prompt|input|model) (?:length|tokens)|max_model_len|prompt exceeds max length/,
      /(?:input|prompt) (?:token count|tokens|length).{0,40}exceeds?|exceeded model token limit|more than max tokens allowed/,
      /reduce the length of the messages|range of input length|trying to keep the first|input validation error.{0,200}max_new_tokens/,
      /(?:payload|entity) too large|payload size exceeds|longitud (?:máxima )?del? contexto|longueur (?:maximale )?d[eu] contexte|Kontextlänge/,
    ),
    kind: "context_overflow",
  },
  {
    text: /上下文.{0,6}(?:[长長]度|[过過][长長]|超)|(?:prompt|输入|提示词) ?.{0,4}(?:超长|过长)|超[过出].{0,6}最大.{0,4}长度|コンテキスト長|컨텍스트 길이|длин[ау] контекста/i,
    kind: "context_overflow",
  },
  {
    text: anyOf(
      /(?:unknown|invalid|no such|unsupported) model|(?:model|deployment)s?.{0,100}(?:not found|not exist|is not recognized)/,
      /model.{0,100}(?:is not supported when|has been (?:deprecated|decommissioned|retired))|requested model is not supported/,
      /(?:not|n't) (?:have access to|allowed to access) (?:the |this )?model|no endpoints (?:found|available)/,
    ),
    kind: "model_not_found",
  },
  { text: /模型不存在|无权(?:访问|使用).{0,4}模型/, kind: "model_not_found" },
  {
    text: anyOf(
      /content (?:management )?(?:filter(?:ing)?|policy)|safety (?:policy|system)|safeguards flagged|usage polic(?:y|ies)/,
      /flagged (?:for|by|as)|(?:unsafe|sensitive|inappropriate) content|content exists risk|considered high risk/,
    ),
    kind: "refused",
  },
  { text: /敏感(?:内容|词|信息)|内容.{0,4}(?:违规|不合规)/, kind: "refused" },
  { text: anyOf(/(?:service|server|servers|engine).{0,30} overloaded/), kind: "overloaded" },
];

/** Too loose to set against any status: for errors inside a stream, and for a CLI's bare message. */
export const LOOSE_WORDING: readonly FailureRule[] = [
  { text: anyOf(/rate[ -]?limit(?:s|ed|ing)?|throttl(?:ed|ing)/), kind: "rate_limited" },
  {
    text: anyOf(
      /authentication[ _](?:error|failed|required|is invalid)|auth_error|unauthori[sz]ed|not (?:logged|signed) in|(?:log|sign) in again/,
    ),
    kind: "auth",
  },
  {
    text: anyOf(/overloaded|high demand|server (?:had an )?error|service unavailable|bad gateway/),
    kind: "overloaded",
  },
  {
    text: anyOf(
      /E(?:CONN[A-Z]{5,7}|NOTFOUND|AI_AGAIN|HOSTUNREACH|NETUNREACH|PIPE)|UND_ERR_SOCKET|network[ _]error/,
      /\w{0,3}connection[ _]?(?:error|failed|refused|reset)|could not connect|fetch failed|socket hang up/,
      /stream disconnected|transport error|error: terminated/,
    ),
    kind: "network",
  },
  { text: anyOf(/timed out|ETIMEDOUT/), kind: "timeout" },
];

/** The fixed sentences of vendors that send no code for an account's state. Each is as good as one. */
export const FIXED_SENTENCES: RegExp = anyOf(
  /(?:your )?credit balance is too low|this organization has been disabled|your prepayment credits are depleted/,
  /you(?:['’]ve| have) (?:hit|reached) your(?!.{0,30}(?:context|length)).{0,60} limits?|api key not valid|incorrect api key provided/,
  /your team has either used all available credits|exceeded its monthly spending cap/,
  /your workspace is out of credits|you hit your spend cap|ChatGPT plan, upgrade to Plus/,
);

/** A limit that is one model's, so that another on the same key is still free. */
export const ONE_MODEL: RegExp =
  /\b(?:for|on|of|per)[ _](?:this |the |that |base[ _])?model|\b(?:this|the) (?:model|deployment)|another model|rate-limited upstream|pricing tier|模型/i;
