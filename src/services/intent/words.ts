/** The words by which requests and claims are known, in the most used languages. */

export const FIX =
  /^\W*(?:(?:please|now|also|just|can you|could you|would you|help me|I(?:'d| would)? (?:want|need|like)(?: you)? to|let's)\s+)*(?:debug|resolve|solve|(?:make|get)\b(?!.*\b(?:how|whether|sure you)\b).{0,60}\b(?:pass(?:es|ing)?|green|works?|working|compiles?|succeeds?)\b)|\b(?:(?<!\b(?:the|an?|this|that|my|your|our|bug|how to) )fix|repair|correct (?:it|the|this)|until\b.{0,60}\bpass(?:es)?|corrig(?:e|ir|ez|er|i)|corrija|arregl[ae]r?|soluciona|consert[ae]r?|r[eé]par(?:a|e|ez|er|iere)|beheben?|korrigieren?|correggi|napraw|popraw|perbaiki|düzelt|oprav)\b|исправ[ьи]|почини|виправ|sửa|修复|修正|修好|修一下|修復|改好|改正|解决|让.{0,30}通过|直して|고쳐|수정|أصلح|ठीक कर|แก้/i;

export const CHANGE =
  /^\W*(?:(?:please|now|also|just|can you|could you|would you|I(?:'d| would)? (?:want|need|like)(?: you)? to|let's|in X)\s+)*(?:add|append|change|create|write|edit|update|rename|move|remove|delete|replace|implement|refactor|set|make|bump|insert|convert|extend|rewrite|modify|raise|lower|increase|turn|save|put)\b|\b(?:cambia|a[ñn]ade|agrega|crea|escribe|modifica|ajoute|modifie|renomme|ändere|erstelle|aggiungi|altere|adicione)\b|измени|добавь|создай|напиши|修改|改成|改为|添加|增加|加上|创建|新建|删除|实现|重命名|替换|写入|変更して|追加して|作成して|변경|추가/i;

/** A clause that asks for knowledge or advice. "Can you fix it?" is no such thing. */
export const QUESTION =
  /^\W*(?:(?:please|just|only|can you|could you)\s+)*(?:why|what|which|how|where|when did|who|is|are|does|did|should|explain|list|describe|show|tell|suggest|review|summari[sz]e|por qué|cómo|qué|explica|pourquoi|comment (?!out)|explique|warum|wie|erkläre|perché)\b|^(?:почему|как |что |объясни)|为什么|为何|怎么|如何|什么|解释|なぜ|どう|説明|왜|어떻게/i;

/** The user wants words, whatever the verbs say. */
export const NO_EDITS =
  /(?:n['’]t|\bnot|without) (?:edit|chang|modif|touch|apply|writ)\w* (?:to )?(?:any files?|files|anything(?! else| outside| but)|it\b)|\bin the chat\b|\b(?:write|draft|suggest) (?:me )?(?:an?|the) commit message|不要(?:修改|改动)(?:任何)?文件/i;

export const REMOVAL =
  /\b(?:remove|delete|drop|replace|rewrite|overwrite|rename|translate|convert)\b|删除|去掉|替换|重写|重命名|翻译/i;

export const NEGATION =
  /\b(?:not|never|without|cannot|unable|no need|nothing|no \w+ (?:was|were|has|have)|nicht|sin|pas|não|non)\b|n['’]t\b|\bno $|(?:^|\s)не |不要|不用|不必|别|没有|未|无法/i;

export const CLAIM =
  /\b(?:(?:I|we)(?:['’]ve| have)?(?: \w+)?|(?:has|have) been(?: \w+)?|is now|are now) (?:fixed|corrected|updated|changed|modified|edited|added|removed|replaced|rewritten|rewrote|renamed|refactored|implemented|patched|created|saved|applied|resolved)\b|\b(?:corregido|corregí|arreglado|actualizado|modificado|corrigido|corrigi|korrigiert|behoben|geändert|aktualisiert|ho (?:corretto|modificato))\b|(?:ai|été) (?:corrigé|modifié|mis à jour)|исправ(?:ил|лен)|изменил|обновил|已(?:经)?.{0,30}(?:修复|修改|更新|修正|改|添加|创建|删除|替换)|(?:修复|修改|更新|修正|改好)了|(?:修正|変更|更新)しました|(?:수정|변경)(?:했|하였)|đã sửa/i;

/** After a request for a fix, these claim one too, though they name nobody. */
export const CLAIM_OF_FIX =
  /^\W*(?:fixed|corrected|updated|modified|edited|patched|rewrote|changed)\b|\b(?:is|are|was) (?:fixed|corrected)\b|\btests? (?:now |all )?pass|测试.{0,6}通过/i;

/** Whether a text is in a language whose words above are nearly complete. */
export const WELL_KNOWN =
  /\b(?:the|is|are|it|this|that|and|you|your|to|of|with|have|not|does|done|what|which|from|file|will|can)\b|^[^\p{sc=Hira}]*\p{sc=Han}[^\p{sc=Hira}]*$/iu;
