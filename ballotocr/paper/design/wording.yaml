# What a designed ballot says, in each language. Every language has the same keys.
en:
  words:
    official: OFFICIAL BALLOT
    notice: Use a black or blue pen. Do not sign this paper. If you make a mistake, ask for a new one.
    seal: Official seal
    page: Page {page} of {pages}
    turn_over: Continued on page {page} →
    continued: "{title} (continued)"
    number: No.
    candidate: Candidate
    item: Proposal
    mark: Vote
    write_in: Write-in
    cell: box
    oval: oval
    by_name_in_rows: beside
    by_name_in_columns: above
    space: " "
    comma: ", "
    semicolon: "; "
    either: "{others} or {last}"
    one: Vote for one only.
    up_to: Vote for up to {seats}.
    any_number: Vote for as many as you wish.
    response_limit: Vote “{response}” on up to {seats}.
    minimum: A vote for fewer than {least} is void.
    put: Put {shapes} in
    fill: Fill in
    choice: "{action} the {target} {where} your choice."
    choices: "{action} the {target} {where} each of your choices."
    one_response: "{action} one {target} for each entry."
    same_mark: Use the same mark throughout.
    legend: "Mark the {target} {where} each name: {meanings}."
    meaning: "{shapes} means “{response}”"
    how_to_write_in: To vote for someone who is not listed, write the name in a write-in space and mark its {target}.
    unmarked: An entry left blank counts as “{response}”.
    overvote: Choosing more than {seats} voids your vote in this contest.
    response_overvote: Voting “{response}” on more than {seats} voids your vote in this contest.
    voids_contest: Drawing {shapes} voids your vote in this contest.
    voids_side: Drawing {shapes} voids this whole side.
  shapes:
    tick: a tick (✓)
    circle: a circle (○)
    cross: a cross (✕)
    slash: a slash (／)
    backslash: a backslash (＼)
    dash: a dash (—)
    bar: a bar (—)
    filled: a solid mark (●)
  responses: {for: For, against: Against, abstain: Abstain, "yes": "Yes", "no": "No"}

zh-Hans:
  words:
    official: 正 式 选 票
    notice: 请用黑色或蓝色笔填写，不要署名。如填写有误，请换领新票。
    seal: 盖章处
    page: 第 {page} 页，共 {pages} 页
    turn_over: 请继续填写第 {page} 页 →
    continued: "{title}（续）"
    number: 序号
    candidate: 候选人
    item: 表决事项
    mark: 符号
    write_in: 另选人
    cell: 方格
    oval: 椭圆框
    by_name_in_rows: 右侧
    by_name_in_columns: 上方
    space: ""
    comma: 、
    semicolon: ；
    either: "{others}或{last}"
    one: 应选 1 名。
    up_to: 应选 {seats} 名。
    any_number: 所选人数不限。
    response_limit: 应选 {seats} 名。
    minimum: 所选少于 {least} 名的，本项无效。
    put: 画{shapes}
    fill: 涂满
    choice: 请在所选者姓名{where}的{target}内{action}。
    choices: 请在所选者姓名{where}的{target}内{action}。
    one_response: 每项只选一个{target}，在其中{action}。
    same_mark: 请使用同一种符号。
    legend: 请在姓名{where}的{target}内画符号：{meanings}。
    meaning: "{response}画{shapes}"
    how_to_write_in: 如另选他人，请在另选人栏内写上姓名，并在其{target}内画符号。
    unmarked: 不画任何符号的视为“{response}”。
    overvote: 所选多于 {seats} 名的，本项无效。
    response_overvote: 投“{response}”的多于 {seats} 名，本项无效。
    voids_contest: 画{shapes}的，本项无效。
    voids_side: 画{shapes}的，本页无效。
  shapes:
    tick: “✓”
    circle: “○”
    cross: “✕”
    slash: “／”
    backslash: “＼”
    dash: “—”
    bar: “—”
    filled: “●”
  responses: {for: 赞成, against: 反对, abstain: 弃权, "yes": 是, "no": 否}

zh-Hant:
  words:
    official: 正 式 選 票
    notice: 請用黑色或藍色筆填寫，請勿署名。如填寫有誤，請換領新票。
    seal: 蓋章處
    page: 第 {page} 頁，共 {pages} 頁
    turn_over: 請繼續填寫第 {page} 頁 →
    continued: "{title}（續）"
    number: 號次
    candidate: 候選人
    item: 表決事項
    mark: 圈選欄
    write_in: 另選人
    cell: 方格
    oval: 橢圓框
    by_name_in_rows: 右側
    by_name_in_columns: 上方
    space: ""
    comma: 、
    semicolon: ；
    either: "{others}或{last}"
    one: 應選 1 名。
    up_to: 應選 {seats} 名。
    any_number: 所選人數不限。
    response_limit: 應選 {seats} 名。
    minimum: 所選少於 {least} 名者，本項無效。
    put: 畫{shapes}
    fill: 塗滿
    choice: 請在所選者姓名{where}的{target}內{action}。
    choices: 請在所選者姓名{where}的{target}內{action}。
    one_response: 每項只選一個{target}，在其中{action}。
    same_mark: 請使用同一種符號。
    legend: 請在姓名{where}的{target}內畫符號：{meanings}。
    meaning: "{response}畫{shapes}"
    how_to_write_in: 如另選他人，請在另選人欄內寫上姓名，並在其{target}內畫符號。
    unmarked: 未畫任何符號者視為「{response}」。
    overvote: 所選多於 {seats} 名者，本項無效。
    response_overvote: 投「{response}」多於 {seats} 名者，本項無效。
    voids_contest: 畫{shapes}者，本項無效。
    voids_side: 畫{shapes}者，本頁無效。
  shapes:
    tick: 「✓」
    circle: 「○」
    cross: 「✕」
    slash: 「／」
    backslash: 「＼」
    dash: 「—」
    bar: 「—」
    filled: 「●」
  responses: {for: 贊成, against: 反對, abstain: 棄權, "yes": 是, "no": 否}
