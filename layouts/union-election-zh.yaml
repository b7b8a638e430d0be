# 选举文件：只写候选人和规则，不必量尺寸。
#   ballotocr design layouts/union-election-zh.yaml --out ballot
id: gonghui-2027
title: 江南机械厂工会第九届委员会选票
design:
  subtitle: 2027 年 3 月 18 日（候选人按姓氏笔画排列）
  orientation: landscape
  names: columns   # 姓名竖排，符号栏在姓名上方
  seal: true       # 留出盖章处

contests:
  - id: 委员
    title: 工会委员会委员
    seats: 11
    marks: {circle: for, cross: against}   # 赞成画圈，反对画叉
    unmarked: abstain                      # 不画符号为弃权
    write_ins: 2                           # 另选人
    options: [丁一鸣, 马骁, 王淑芬, 买买提·艾力, 刘堃, 孙玥, 李国栋, 陈嘉怡, 欧阳明珠, 罗镕, 赵喆, 徐海燕, 黄志强]
