/** Terms of the trades that buy most spam. They only ever add weight to text that is suspect on other grounds. */
const TRADES = {
  pills:
    "viagra|cialis|levitra|kamagra|tramadol|phentermine|xanax|no prescription|without prescription|diet pills|online pharmacy|виагра|バイアグラ|伟哥|비아그라",
  gambling:
    "casinos?|online poker|poker online|slots? online|online slots|slot gacor|togel|judi|sportsbook|sports betting|free spins|bahis|казино|カジノ|博彩|赌场|百家乐|카지노|바카라|บาคาร่า|สล็อต|คาสิโน",
  loans:
    "payday loans?|cash advance|no credit check|bad credit loans?|binary options|forex signals|make money (?:fast|online)|микрозайм\\p{L}{0,3}",
  sex: "porno?|xxx|escorts|sex cams?|adult dating|порно|色情",
  fakes:
    "replica (?:watches|rolex|handbags)|rolex replicas?|cheap jerseys|essay writing service|buy (?:followers|backlinks|essays?)|keygen|warez|free ringtones|スーパーコピー",
};
const EDGE = "[\\p{sc=Latn}\\p{sc=Cyrl}]";
const TERM = new RegExp(
  `(?<!${EDGE})(?:${Object.values(TRADES)
    .map((terms) => `(${terms})`)
    .join("|")})(?!${EDGE})`,
  "gu",
);

/** The distinct terms in a text, and how many trades they come from. */
export function tradeTermsIn(text: string): { terms: string[]; trades: number } {
  const terms = new Set<string>();
  const trades = new Set<number>();
  for (const match of text.toLowerCase().matchAll(TERM)) {
    terms.add(match[0]);
    trades.add(match.indexOf(match[0], 1));
  }
  return { terms: [...terms], trades: trades.size };
}
